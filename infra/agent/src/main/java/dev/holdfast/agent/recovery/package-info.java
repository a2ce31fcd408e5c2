/** The records that a node keeps for a recovery of the control plane, and its part in one. */
@NullMarked
package dev.holdfast.agent.recovery;

import org.jspecify.annotations.NullMarked;

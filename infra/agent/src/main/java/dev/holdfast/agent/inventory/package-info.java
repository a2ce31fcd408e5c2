/** What the node really holds, for the control plane to compare with its record. */
@NullMarked
package dev.holdfast.agent.inventory;

import org.jspecify.annotations.NullMarked;

/** The agent's conversation with the control plane. */
@NullMarked
package dev.holdfast.agent.link;

import org.jspecify.annotations.NullMarked;

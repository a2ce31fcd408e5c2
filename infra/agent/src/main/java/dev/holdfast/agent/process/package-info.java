/** Starting, recognising and ending processes that outlive the agent. */
@NullMarked
package dev.holdfast.agent.process;

import org.jspecify.annotations.NullMarked;

/** Whether a node may carry out an order, as a function of what it has stored and what it sees. There is no I/O here. */
@NullMarked
package dev.holdfast.agent.fence;

import org.jspecify.annotations.NullMarked;

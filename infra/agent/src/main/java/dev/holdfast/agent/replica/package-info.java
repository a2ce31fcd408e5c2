/** This node's replicas, and the process that serves them. */
@NullMarked
package dev.holdfast.agent.replica;

import org.jspecify.annotations.NullMarked;

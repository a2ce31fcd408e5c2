/** The node's engine as the agent sees it: a process to start, watch and call. */
@NullMarked
package dev.holdfast.agent.engine;

import org.jspecify.annotations.NullMarked;

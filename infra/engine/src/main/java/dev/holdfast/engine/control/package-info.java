/** What the agent and the engine say to each other. */
@NullMarked
package dev.holdfast.engine.control;

import org.jspecify.annotations.NullMarked;

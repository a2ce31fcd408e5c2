/** Small tools that every part of the agent uses. */
@NullMarked
package dev.holdfast.agent.support;

import org.jspecify.annotations.NullMarked;

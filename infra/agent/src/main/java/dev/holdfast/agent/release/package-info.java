/** The releases that a node has, and the switch from one to another. */
@NullMarked
package dev.holdfast.agent.release;

import org.jspecify.annotations.NullMarked;

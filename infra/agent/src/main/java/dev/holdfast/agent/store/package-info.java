/** The data directory: what a node stores, and how it gets there safely. */
@NullMarked
package dev.holdfast.agent.store;

import org.jspecify.annotations.NullMarked;

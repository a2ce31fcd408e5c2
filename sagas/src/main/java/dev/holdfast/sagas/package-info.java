/** The order of steps and their compensation, placement, and the repair planner. All are plain functions. */
@NullMarked
package dev.holdfast.sagas;

import org.jspecify.annotations.NullMarked;

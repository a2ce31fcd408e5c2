/** Every rule. Each aggregate is a {@link dev.holdfast.aggregates.decision.Rules} of plain functions inside a thin Axon shell. */
@NullMarked
package dev.holdfast.aggregates;

import org.jspecify.annotations.NullMarked;

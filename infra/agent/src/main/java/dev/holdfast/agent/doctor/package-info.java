/** The checks behind {@code holdfast doctor}. */
@NullMarked
package dev.holdfast.agent.doctor;

import org.jspecify.annotations.NullMarked;

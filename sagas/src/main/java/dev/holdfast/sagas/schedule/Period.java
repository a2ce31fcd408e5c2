package dev.holdfast.sagas.schedule;

import java.time.Instant;

/** From one of a schedule's times to the next. */
public record Period(Instant start, Instant end) {}

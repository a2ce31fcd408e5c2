package dev.holdfast.api.http;

import org.jspecify.annotations.Nullable;

/** The body of a schedule. {@code every} is a duration such as {@code 1h} or {@code 7d}. */
public record ScheduleRequest(
        @Nullable String every, @Nullable Integer keep) {}

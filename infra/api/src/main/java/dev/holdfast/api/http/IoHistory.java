package dev.holdfast.api.http;

import dev.holdfast.commands.summary.IoRates;
import java.time.Instant;
import java.util.List;

/** The last minutes of an attached volume's I/O, oldest first. */
public record IoHistory(List<IoSample> samples) {
    /** The rates over the seconds before {@code time}. */
    public record IoSample(Instant time, IoRates io) {}
}

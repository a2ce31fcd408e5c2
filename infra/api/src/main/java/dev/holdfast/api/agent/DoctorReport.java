package dev.holdfast.api.agent;

import java.util.List;

/** What the agent found of its prerequisites, for {@code holdfast doctor}. */
public record DoctorReport(List<Check> checks) {
    /** With a warning the agent runs, but something will not work as it should. */
    public enum Result {
        OK,
        WARNING,
        FAILED
    }

    /** {@code detail} says what was found and, unless that is fine, what to do. */
    public record Check(String name, Result result, String detail) {}
}

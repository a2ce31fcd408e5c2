package dev.holdfast.api.http;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An upgrade can start if there are no {@code problems}. {@code nodes} are in the order in which they are upgraded, and {@code notes} stop nothing. */
public record PreflightInfo(
        @Nullable Version from,
        Version to,
        List<NodeName> nodes,
        List<PreflightProblem> problems,
        List<PreflightProblem> notes) {
    /** A server of 0.3.0 sends no notes. */
    public PreflightInfo {
        notes = Objects.requireNonNullElse(notes, List.of());
    }

    public record PreflightProblem(String code, String detail, String hint) {}
}

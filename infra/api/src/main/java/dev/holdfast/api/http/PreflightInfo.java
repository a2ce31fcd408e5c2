package dev.holdfast.api.http;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Version;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An upgrade can start if there are no {@code problems}. {@code nodes} are in the order in which they are upgraded. */
public record PreflightInfo(@Nullable Version from, Version to, List<NodeName> nodes, List<PreflightProblem> problems) {
    public record PreflightProblem(String code, String detail, String hint) {}
}

package dev.holdfast.api.recovery;

import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.value.NodeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code plan} is the ID of the plan to confirm. {@code from}, {@code topic} and {@code without} are those that it was made with. */
public record RecoverRequest(
        @Nullable String plan,
        @Nullable HistorySource from,
        @Nullable String topic,
        @Nullable List<NodeName> without,
        @Nullable Boolean acceptLoss) {}

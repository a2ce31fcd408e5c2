package dev.holdfast.api.http;

import dev.holdfast.commands.upgrade.UpgradePlan;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code version} is required. {@code except} names the volumes that need not be healthy. */
public record UpgradeRequest(
        @Nullable Version version,
        UpgradePlan.@Nullable Strategy strategy,
        @Nullable List<VolumeName> except,
        @Nullable Integer gateSeconds) {}

package dev.holdfast.api.http;

import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import java.time.Instant;
import java.util.List;

/** What an uninstall would destroy, and the confirmation that it takes. */
public record UninstallOffer(
        String confirmation, Instant expiresAt, String version, List<VolumeInfo> volumes, List<NodeName> nodes) {}

package dev.holdfast.server.settings;

import dev.holdfast.commands.cluster.Settings;
import java.net.URI;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What was settled from the flags and the data directory before Quarkus started.
 *
 * @param serverId stable across restarts, so that a new admin token replaces the old
 * @param traces where to send traces, if anywhere
 */
public record LaunchSettings(
        String serverId,
        ServerInstance instance,
        @Nullable URI traces,
        String adminToken,
        Settings firstSettings,
        KafkaSettings kafka,

        int expectNodes,
        Path dataDirectory,
        boolean recover) {}

package dev.holdfast.cli.local;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.host.process.ProcessId;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;

/** What a running {@code up} tells clients. It counts only while that process lives, since another may then take the port. */
public record RunningCluster(URI url, String dataDirectory, ProcessId up) {
    public static Optional<RunningCluster> on(DataDirectory directory) {
        return readFrom(directory.runningCluster());
    }

    static Optional<RunningCluster> readFrom(Path file) {
        return StateFiles.read(file, RunningCluster.class)
                .filter(cluster -> cluster.up().alive());
    }

    public DataDirectory directory() {
        return new DataDirectory(Path.of(dataDirectory));
    }

    public HoldfastClient client() {
        return new HoldfastClient(url, Tokens.read(directory().adminToken()));
    }
}

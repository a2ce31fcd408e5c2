package dev.holdfast.cli.local;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Context;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** This user's running local clusters, wherever their data is, so that clients find them with no flags. */
public record ClusterRegistry(Context context, Path directory) {
    public ClusterRegistry(Context context) {
        this(context, context.xdgDirectory("XDG_STATE_HOME", ".local/state").resolve("clusters"));
    }

    public List<RunningCluster> running() {
        Stream<RunningCluster> listed = entries().flatMap(file -> RunningCluster.readFrom(file).stream());
        return Stream.concat(RunningCluster.on(DataDirectory.standard(context)).stream(), listed)
                .distinct()
                .toList();
    }

    /** A cluster runs just as well unlisted, so a home that cannot be written is only worth a remark. */
    public void add(RunningCluster cluster) {
        try {
            Files.createDirectories(directory);
            entries().filter(file -> RunningCluster.readFrom(file).isEmpty()).forEach(StateFiles::discard);
            StateFiles.write(entry(cluster), Json.write(cluster));
        } catch (IOException | UncheckedIOException e) {
            context.terminal()
                    .note("Cannot write to " + directory + ", so clients will need --data-dir or HOLDFAST_URL.");
        }
    }

    void remove(RunningCluster cluster) {
        StateFiles.discard(entry(cluster));
    }

    private Stream<Path> entries() {
        return Files.isReadable(directory)
                ? StateFiles.list(directory).stream()
                        .filter(file -> file.toString().endsWith(".json"))
                : Stream.empty();
    }

    private Path entry(RunningCluster cluster) {
        return directory.resolve(cluster.up().pid() + "-" + cluster.up().startTicks() + ".json");
    }
}

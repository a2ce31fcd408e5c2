package dev.holdfast.cli.demo;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.cli.local.DataDirectory;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.host.file.FileErrors;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;

/** The demo's temporary directory: the cluster's data, and the images that it compares. */
record Workspace(DataDirectory directory) {
    static Workspace create(Context context) {
        Path parent = Path.of(context.variable("TMPDIR").orElse("/tmp"));
        try {
            return new Workspace(new DataDirectory(Files.createTempDirectory(parent, "holdfast-demo-")));
        } catch (IOException e) {
            throw Failure.badInput(
                    "Cannot write to " + parent + ": " + FileErrors.cause(e) + ". Set TMPDIR to another directory.");
        }
    }

    Path file(String name) {
        return directory.root().resolve(name);
    }

    void delete() throws IOException {
        PathUtils.delete(directory.root());
    }

    Path deleteAllButLogs() throws IOException {
        try (Stream<Path> entries = Files.list(directory.root())) {
            for (Path entry :
                    entries.filter(each -> !each.equals(directory.logs())).toList()) {
                PathUtils.delete(entry);
            }
        }
        return directory.logs();
    }

    /** The layers of a replica, found as an operator would find them. */
    List<Path> layers(VolumeInfo.ReplicaInfo replica) {
        List<Path> found = new ArrayList<>();
        collectLayers(directory.node(replica.node()).toFile(), replica.id().value(), found);
        Collections.sort(found);
        return found;
    }

    /** Not {@code Files.walk}, which fails when the agent removes a file under it. */
    private static void collectLayers(File directory, String replica, List<Path> found) {
        for (File entry : requireNonNullElse(directory.listFiles(), new File[0])) {
            if (directory.getName().equals(replica) && entry.getName().endsWith(".qcow2")) {
                found.add(entry.toPath());
            } else if (!Files.isSymbolicLink(entry.toPath())) {
                collectLayers(entry, replica, found);
            }
        }
    }
}

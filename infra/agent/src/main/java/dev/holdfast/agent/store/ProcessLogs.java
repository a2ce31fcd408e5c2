package dev.holdfast.agent.store;

import dev.holdfast.host.file.LogTail;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The output of the processes that the agent starts. They have it open for appending, and nothing else bounds it. */
public record ProcessLogs(DataDirectory data) {

    /** The engine and the replica server are one to a node. Frontends and gateways are many. */
    private static final long NODE_LIMIT_BYTES = 16 << 20;

    private static final long VOLUME_LIMIT_BYTES = 1 << 20;

    /** Empties each log that is over its limit. */
    public void trim() throws IOException {
        trimIn(List.of(data.root(), data.root().resolve("ring")), NODE_LIMIT_BYTES);
        trimIn(Directories.list(data.attachments()), VOLUME_LIMIT_BYTES);
        trimIn(Directories.list(data.root().resolve("transfers")), VOLUME_LIMIT_BYTES);
    }

    private static void trimIn(List<Path> directories, long limitBytes) throws IOException {
        for (Path directory : directories) {
            for (Path file : Files.isDirectory(directory) ? Directories.list(directory) : List.<Path>of()) {
                if (file.toString().endsWith(".log")) {
                    new LogTail(file).trim(limitBytes);
                }
            }
        }
    }
}

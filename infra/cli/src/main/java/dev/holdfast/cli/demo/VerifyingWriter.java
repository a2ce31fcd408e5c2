package dev.holdfast.cli.demo;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;

/** fio, writing checksummed blocks to one region of a volume and reading each back, until it is told to stop. */
final class VerifyingWriter {
    private static final String STOP_FILE = "stop-writer";

    private final CommandRunner commands;
    private final Workspace workspace;
    private final CommandRunner.Run fio;

    /** The totals so far. {@code error} is an errno, or 0. */
    record Report(long writes, long reads, int error) {}

    VerifyingWriter(CommandRunner commands, Workspace workspace, String uri, Size offset, Size length)
            throws IOException {
        this.commands = commands;
        this.workspace = workspace;
        Files.writeString(workspace.file("writer.fio"), """
                [writer]
                thread
                ioengine=nbd
                uri=%s
                offset=%d
                size=%d
                rw=randwrite
                bs=16k
                iodepth=4
                rate_iops=,300
                verify=crc32c
                verify_backlog=64
                verify_fatal=1
                time_based
                runtime=10m
                """.formatted(uri, offset.bytes(), length.bytes()));
        this.fio = commands.begin(
                "fio", "--output-format=json", "--status-interval=1", "--trigger-file=" + STOP_FILE, "writer.fio");
    }

    boolean isRunning() {
        return fio.process().isAlive();
    }

    Report report() {
        return lastReport(fio.lines());
    }

    /** Returns whether fio ended with no error. The trigger file ends it in good order, which a signal would not. */
    boolean stop() throws IOException {
        Files.createFile(workspace.file(STOP_FILE));
        return commands.succeeds(fio) && report().error() == 0;
    }

    /** fio prints a JSON document each second, with remarks in between, and may be halfway through the last. */
    static Report lastReport(List<String> lines) {
        int end = lines.lastIndexOf("}");
        int start = lines.subList(0, end + 1).lastIndexOf("{");
        if (start < 0) {
            return new Report(0, 0, 0);
        }
        String document = String.join("\n", lines.subList(start, end + 1));
        JsonNode job = Json.read(document, JsonNode.class).path("jobs").path(0);
        return new Report(
                job.at("/write/total_ios").asLong(),
                job.at("/read/total_ios").asLong(),
                job.path("error").asInt());
    }
}

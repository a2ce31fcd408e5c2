package dev.holdfast.agent.qemu;

import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A block job as its daemon reports it. It stays listed, with its error, until dismissed. */
public record BlockJob(
        String id,
        String type,
        String status,
        long doneBytes,
        long totalBytes,

        @Nullable String error) {
    public static List<BlockJob> all(Qmp qmp, Deadline deadline) throws IOException {
        return qmp.list("query-block-jobs", deadline).stream()
                .map(job -> new BlockJob(
                        job.path("device").asText(),
                        job.path("type").asText(),
                        job.path("status").asText(),
                        job.path("offset").asLong(),
                        job.path("len").asLong(),
                        job.path("error").textValue()))
                .toList();
    }

    /** Everything is copied, and the job waits to be told to complete. */
    public boolean ready() {
        return status.equals("ready");
    }

    public boolean concluded() {
        return status.equals("concluded");
    }
}

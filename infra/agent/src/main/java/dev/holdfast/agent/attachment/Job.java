package dev.holdfast.agent.attachment;

import dev.holdfast.agent.qemu.Qmp;
import dev.holdfast.agent.support.Deadline;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A mirror job as the engine reports it. Its ID is its operation's. It stays listed, with its error, until dismissed. */
record Job(
        String id,
        String status,
        long doneBytes,
        long totalBytes,
        long limitBytesPerSecond,
        @Nullable String error) {
    static List<Job> all(Qmp qmp, Deadline deadline) throws IOException {
        return qmp.list("query-block-jobs", deadline).stream()
                .map(job -> new Job(
                        job.path("device").asText(),
                        job.path("status").asText(),
                        job.path("offset").asLong(),
                        job.path("len").asLong(),
                        job.path("speed").asLong(),
                        job.path("error").textValue()))
                .toList();
    }

    /** Everything is copied, and each new write goes to the target before it is acknowledged. */
    boolean ready() {
        return status.equals("ready");
    }

    boolean concluded() {
        return status.equals("concluded");
    }
}

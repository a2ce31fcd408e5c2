package dev.holdfast.agent.attachment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Fault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ErrorLogTest {
    private static final ReplicaId A = ReplicaId.next(StandInServer.IDS);
    private static final ReplicaId B = ReplicaId.next(StandInServer.IDS);
    private static final List<ReplicaId> BOTH = List.of(A, B);
    private static final String FULL = "No space left on device";

    private Path file;
    private ErrorLog log;

    @BeforeEach
    void open(@TempDir Path directory) {
        file = directory.resolve("events");
        log = new ErrorLog(file);
    }

    @Test
    void everyReplicaOutOfSpaceIsNoFault() throws IOException {
        append(report(A, 100, FULL) + report(B, 100, FULL) + report(A, 101, FULL));
        assertThat(log.faults(BOTH, Instant.MAX)).isEmpty();
    }

    @Test
    void oneReplicaOutOfSpaceIsAFaultOnceTheOthersHaveStayedSilent() throws IOException {
        append(report(A, 50, FULL) + report(B, 50, FULL) + report(B, 100, FULL));
        assertThat(log.faults(BOTH, Instant.ofEpochSecond(101))).isEmpty();
        assertThat(log.faults(BOTH, Instant.ofEpochSecond(102)))
                .extracting(Fault::replicaId)
                .containsExactly(B);
    }

    @Test
    void aHalfWrittenReportCountsWhenItIsWhole() throws IOException {
        String report = report(A, 100, "Input/output error");
        append(report.substring(0, 90));
        assertThat(log.faults(BOTH, Instant.EPOCH)).isEmpty();
        append(report.substring(90));
        assertThat(log.faults(BOTH, Instant.EPOCH))
                .containsExactly(new Fault(A, Fault.Cause.IO_ERROR, "A write failed: Input/output error"));
    }

    private static String report(ReplicaId replica, long second, String error) {
        return """
                {"timestamp": {"seconds": %d, "microseconds": 0}, "event": "QUORUM_REPORT_BAD", \
                "data": {"node-name": "q2-%s", "error": "%s", "type": "write"}}
                """.formatted(second, replica, error);
    }

    private void append(String text) throws IOException {
        Files.writeString(file, text, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }
}

package dev.holdfast.agent.attachment;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Epoch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which lost connections count as an unreadable sector. */
class ReadRetryDetectorTest {
    private static final ReplicaExport EXPORT =
            new ReplicaExport(new Endpoint(ReplicaId.next(Ids.secure()), "127.0.0.1", 1), Epoch.FIRST);

    @TempDir
    Path directory;

    @Test
    void theSameReadLostThreeTimesInARowIsAFault() throws IOException {
        assertThat(faults(lost(512, "read").repeat(2))).isEmpty();
        assertThat(faults(lost(512, "read").repeat(3))).extracting(Fault::cause).containsExactly(Fault.Cause.IO_ERROR);
    }

    @Test
    void connectionsThatTheNetworkResetsAreNone() throws IOException {
        assertThat(faults((lost(512, "read") + lost(1024, "read")).repeat(5))).isEmpty();
        assertThat(faults(lost(512, "write").repeat(5))).isEmpty();
    }

    private static String lost(long offset, String type) {
        return """
                nbd_co_request_fail Request failed { .from = %d, .len = 4096, .handle = 9, .flags = 0x0, .type = 0 (%s) } ret = -5, err: Connection closed
                nbd_client_handshake_success export '%s'
                """.formatted(offset, type, EXPORT.name());
    }

    private List<Fault> faults(String log) throws IOException {
        return new ReadRetryDetector(Files.writeString(directory.resolve("engine.log"), log)).faults(List.of(EXPORT));
    }
}

package chaos;

import dev.holdfast.commands.summary.VolumeInfo;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import system.harness.NbdClient;

/** A client that goes on writing to an attachment that has ended. It must get no acknowledgement, and leave no trace in a replica. */
final class FenceProbe {
    private static final int BYTES = 4096;

    private FenceProbe() {}

    /** Returns once the write has failed, which may be when the old node is back. No ledger covers a volume's last block. */
    static void write(VolumeInfo ended, Findings findings) {
        byte[] stale = new byte[BYTES];
        Arrays.fill(stale, (byte) 0xFE);
        if (isAcknowledged(ended, ByteBuffer.wrap(stale))) {
            findings.add(
                    Findings.Check.FENCE,
                    ended.name() + " through " + ended.attachment().id());
        }
    }

    private static boolean isAcknowledged(VolumeInfo ended, ByteBuffer data) {
        boolean acknowledged = false;
        try (NbdClient client = NbdClient.open(ended.attachment().uri())) {
            client.write(client.sizeBytes() - BYTES, data);
            acknowledged = true;
        } catch (IOException e) {
            // Even the goodbye after an acknowledged write may fail.
            return acknowledged;
        }
        return true;
    }
}

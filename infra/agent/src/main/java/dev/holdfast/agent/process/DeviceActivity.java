package dev.holdfast.agent.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** The requests that a block device has completed and has in flight. */
public record DeviceActivity(long completed, long inFlight) {
    public static final DeviceActivity UNKNOWN = new DeviceActivity(0, 0);

    // Fields of /sys/dev/block/<device>/stat.
    private static final int READS = 0;
    private static final int WRITES = 4;
    private static final int IN_FLIGHT = 8;

    /** That of the device under an open file. Only the kernel's tables are read, since the file system may hang. */
    public static DeviceActivity under(ProcessId process, long descriptor) {
        try {
            String mount = rows(process.proc().resolve("fdinfo/" + descriptor))
                    .filter(row -> row[0].equals("mnt_id:"))
                    .map(row -> row[1])
                    .findFirst()
                    .orElse("");
            Optional<String> device = rows(process.proc().resolve("mountinfo"))
                    .filter(row -> row[0].equals(mount))
                    .map(row -> row[2])
                    .findFirst();
            if (device.isEmpty()) {
                return UNKNOWN;
            }
            return rows(Path.of("/sys/dev/block", device.get(), "stat"))
                    .map(row -> new DeviceActivity(
                            Long.parseLong(row[READS]) + Long.parseLong(row[WRITES]), Long.parseLong(row[IN_FLIGHT])))
                    .findFirst()
                    .orElse(UNKNOWN);
        } catch (IOException e) {
            // The file has been closed, or its file system has no one device.
            return UNKNOWN;
        }
    }

    private static Stream<String[]> rows(Path file) throws IOException {
        return Files.readAllLines(file, ISO_8859_1).stream()
                .map(line -> line.strip().split("\\s+", -1));
    }
}

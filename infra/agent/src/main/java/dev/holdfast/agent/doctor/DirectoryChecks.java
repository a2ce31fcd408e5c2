package dev.holdfast.agent.doctor;

import dev.holdfast.api.agent.DoctorReport;
import dev.holdfast.api.agent.DoctorReport.Check;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The check of a directory that the agent would write in. It need not exist yet, and is not made. */
final class DirectoryChecks {
    private static final Set<String> IN_MEMORY = Set.of("tmpfs", "ramfs");
    private static final Pattern REMOTE = Pattern.compile("nfs4?|cifs|smb3|9p|ceph|fuse\\..*");
    private static final long LOW_BYTES = 1L << 30;

    private DirectoryChecks() {}

    private static Check writable(CheckReporter report, Path directory) throws IOException {
        Path there = nearest(directory);
        if (!Files.isDirectory(there)) {
            return report.failed(there + " is not a directory.");
        }
        return Files.isWritable(there)
                ? report.ok(directory + " can be written.")
                : report.failed(System.getProperty("user.name") + " cannot write in " + there
                        + ". Change its owner, or check as the agent's user.");
    }

    static Check durable(CheckReporter report, Path directory, @Nullable Size capacity) throws IOException {
        Check writable = writable(report, directory);
        if (writable.result() != DoctorReport.Result.OK) {
            return writable;
        }
        FileStore store = Files.getFileStore(nearest(directory));
        String found = directory + (Files.exists(directory) ? " is on " : " would be made on ") + store.type()
                + ", with " + new Size(store.getUsableSpace()) + " free.";
        if (IN_MEMORY.contains(store.type())) {
            return report.warning(found + " A reboot would lose it: choose a disk.");
        } else if (REMOTE.matcher(store.type()).matches()) {
            return report.warning(found + " If that hangs, so does the node: choose a local disk.");
        } else if (capacity != null && capacity.bytes() > store.getTotalSpace()) {
            return report.warning(found + " Its capacity, " + capacity + ", is more than the file system holds.");
        }
        return store.getUsableSpace() < LOW_BYTES ? report.warning(found + " Make room.") : report.ok(found);
    }

    private static Path nearest(Path directory) {
        return Stream.iterate(directory.toAbsolutePath(), Objects::nonNull, Path::getParent)
                .filter(Files::exists)
                .findFirst()
                .orElseThrow();
    }
}

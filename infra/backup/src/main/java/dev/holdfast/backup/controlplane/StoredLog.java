package dev.holdfast.backup.controlplane;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.ExportLine;
import dev.holdfast.api.audit.HashChain;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.backup.SealedFolder;
import dev.holdfast.backup.Target;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.refusal.RefusedException;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** The newest copy of a cluster's log in a target. */
public final class StoredLog {
    private static final String ROOT = "control-plane/";

    private final SealedFolder folder;
    private final ClusterId cluster;
    private final HeadName name;
    private final Head head;

    private StoredLog(SealedFolder folder, ClusterId cluster, HeadName name) throws IOException {
        this.folder = folder;
        this.cluster = cluster;
        this.name = name;
        this.head = Head.read(folder, name);
    }

    /** Those whose logs the target holds. */
    public static List<ClusterId> clusters(Target target) throws IOException {
        return target.folder(ROOT).list().stream()
                .map(name -> name.split("/", 2))
                .filter(parts ->
                        parts.length == 2 && !HeadName.among(List.of(parts[1])).isEmpty())
                .map(parts -> parts[0])
                .distinct()
                .sorted()
                .flatMap(id -> RefusedException.orEmpty(() -> new ClusterId(id)).stream())
                .toList();
    }

    public static StoredLog newest(Target target, ClusterId cluster) throws IOException {
        SealedFolder folder = folder(target, cluster);
        List<HeadName> names = HeadName.among(folder.list());
        if (names.isEmpty()) {
            throw folder.damaged("heads/", "is missing");
        }
        return new StoredLog(folder, cluster, names.get(0));
    }

    static SealedFolder folder(Target target, ClusterId cluster) {
        return target.folder(ROOT + cluster + "/");
    }

    public ClusterId cluster() {
        return cluster;
    }

    public Instant storedAt() {
        return head.storedAt();
    }

    public Digest end() {
        return name.end();
    }

    /** Writes it as an audit export, and returns the last event. If that fails, what was written is an export that shows itself to be cut short. */
    public LogEntry export(OutputStream out) throws IOException {
        HashChain chain = new HashChain();
        LogEntry entry = null;
        for (Segment segment : head.segments()) {
            byte[] lines = folder.read(segment.name());
            for (int start = 0, stop = 0; stop < lines.length; stop++) {
                if (lines[stop] == '\n') {
                    entry = ExportLine.parse(Arrays.copyOfRange(lines, start, stop))
                            .entry();
                    if (!chain.extend(entry)) {
                        throw folder.damaged(
                                segment.name(), "does not continue the log at position " + chain.position());
                    }
                    new ExportLine(entry, end().position()).writeTo(out);
                    start = stop + 1;
                }
            }
        }
        return Objects.requireNonNull(entry);
    }
}

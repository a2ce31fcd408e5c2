package dev.holdfast.backup.controlplane;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.ExportLine;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.backup.SealedFolder;
import dev.holdfast.backup.Target;
import dev.holdfast.backup.TargetException;
import dev.holdfast.commands.id.ClusterId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Brings a target's copy of a cluster's log up to date. It keeps nothing between calls, and holds one segment in memory. */
public final class LogWriter {
    private static final int SEGMENT_BYTES = 4 << 20;
    static final int MAX_SHORT_SEGMENTS = 16;
    private static final int PAGE = 200;

    /** The cluster's log. */
    public interface Log {
        List<LogEntry> after(long position, int limit);
    }

    private record Run(List<LogEntry> entries, boolean full) {}

    private final SealedFolder folder;
    private final Log log;
    private final int segmentBytes;

    public LogWriter(Target target, ClusterId cluster, Log log) {
        this(target, cluster, log, SEGMENT_BYTES);
    }

    LogWriter(Target target, ClusterId cluster, Log log, int segmentBytes) {
        this.folder = StoredLog.folder(target, cluster);
        this.log = log;
        this.segmentBytes = segmentBytes;
    }

    /** Stores the events up to {@code end}, and again any segment that is missing. With {@code readBack}, also any that is altered. */
    public void store(long end, int generation, boolean readBack) throws IOException {
        Set<String> stored = folder.list();
        List<HeadName> names = HeadName.among(stored);
        List<Segment> segments = new ArrayList<>(tidy(names, stored).stream()
                .map(head -> head.segments().stream()
                        .takeWhile(segment -> segment.last().position() <= end && isInLog(segment.last()))
                        .toList())
                .max(Comparator.comparingLong(LogWriter::endOf))
                .orElse(List.of()));
        for (Segment segment : segments) {
            if (!stored.contains(segment.name()) || (readBack && isAltered(segment))) {
                write(new Run(
                        read(segment.first() - 1, segment.last().position(), Long.MAX_VALUE)
                                .entries(),
                        segment.full()));
            }
        }
        extend(segments, end);
        HeadName name =
                new HeadName(generation, segments.get(segments.size() - 1).last());
        if (!stored.contains(name.toString())) {
            folder.write(name.toString(), Json.write(new Head(Instant.now(), segments)));
        }
        if (!names.isEmpty()
                && HeadName.AGE.compare(names.get(0), name) > 0
                && !isInLog(names.get(0).end())) {
            throw folder.damaged(
                    names.get(0).toString(),
                    "is of a later history of this cluster, which a recovery would take. Has another copy of the control plane written it? If that is not wanted, delete the object");
        }
    }

    private void extend(List<Segment> segments, long end) throws IOException {
        while (endOf(segments) < end) {
            Run run = read(endOf(segments), end, segmentBytes);
            List<Segment> tail = segments.subList(
                    (int) segments.stream().filter(Segment::full).count(), segments.size());
            // Short segments are only ever at the end, and only so many.
            if (!tail.isEmpty() && (run.full() || tail.size() >= MAX_SHORT_SEGMENTS)) {
                tail.clear();
            } else {
                segments.add(write(run));
            }
        }
    }

    /**
     * Deletes what the last call made needless, which has left a reader time to finish, and returns the heads that stay: this log's
     * newest, and those of histories that it does not continue.
     */
    private List<Head> tidy(List<HeadName> names, Set<String> stored) throws IOException {
        List<Head> kept = new ArrayList<>();
        Set<String> needless = new HashSet<>();
        boolean hasOwn = false;
        boolean allKnown = true;
        for (HeadName name : names) {
            boolean own = isInLog(name.end());
            Optional<Head> head = readUnlessAltered(name);
            if (own && (hasOwn || head.isEmpty())) {
                folder.delete(name.toString());
                stored.remove(name.toString());
                head.ifPresent(old -> old.segments().forEach(segment -> needless.add(segment.name())));
            } else {
                head.ifPresent(kept::add);
                hasOwn |= own;
                allKnown &= head.isPresent();
            }
        }
        if (allKnown) {
            stored.stream().filter(name -> name.startsWith(Segment.FOLDER)).forEach(needless::add);
        }
        kept.forEach(head -> head.segments().forEach(segment -> needless.remove(segment.name())));
        for (String name : needless) {
            folder.delete(name);
        }
        return kept;
    }

    /** A log that was tampered with must not replace a good copy. */
    private Run read(long after, long end, long limit) throws IOException {
        byte[] hash = at(after).map(LogEntry::hash).orElse(new byte[0]);
        List<LogEntry> entries = new ArrayList<>();
        long bytes = 0;
        long position = after;
        while (position < end && bytes < limit) {
            List<LogEntry> page = log.after(position, (int) Math.min(PAGE, end - position));
            if (page.isEmpty()) {
                throw brokenAt(position + 1);
            }
            for (LogEntry entry : page) {
                if (entry.position() != ++position || !Arrays.equals(entry.chain(hash, position), entry.hash())) {
                    throw brokenAt(position);
                }
                hash = entry.hash();
                entries.add(entry);
                bytes += entry.payload().length + entry.metadata().length;
                if (bytes >= limit) {
                    break;
                }
            }
        }
        return new Run(entries, bytes >= limit);
    }

    private Segment write(Run run) throws IOException {
        LogEntry last = run.entries().get(run.entries().size() - 1);
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        for (LogEntry entry : run.entries()) {
            new ExportLine(entry, last.position()).writeTo(lines);
        }
        Segment segment = new Segment(run.entries().get(0).position(), Digest.of(last), run.full());
        folder.write(segment.name(), lines.toByteArray());
        return segment;
    }

    private boolean isAltered(Segment segment) throws IOException {
        try {
            folder.read(segment.name());
            return false;
        } catch (TargetException e) {
            requireDamage(e);
            return true;
        }
    }

    private Optional<Head> readUnlessAltered(HeadName name) throws IOException {
        try {
            return Optional.of(Head.read(folder, name));
        } catch (TargetException e) {
            requireDamage(e);
            return Optional.empty();
        }
    }

    private boolean isInLog(Digest digest) {
        return at(digest.position()).map(Digest::of).equals(Optional.of(digest));
    }

    private Optional<LogEntry> at(long position) {
        return log.after(position - 1, 1).stream()
                .filter(entry -> entry.position() == position)
                .findFirst();
    }

    private static long endOf(List<Segment> segments) {
        return segments.isEmpty() ? 0 : segments.get(segments.size() - 1).last().position();
    }

    private static void requireDamage(TargetException e) throws TargetException {
        if (e.kind() != TargetException.Kind.DAMAGED) {
            throw e;
        }
    }

    private static IOException brokenAt(long position) {
        return new IOException(
                "The log's hash chain is broken at position " + position + ". Run 'holdfast audit verify'.");
    }
}

package dev.holdfast.api.audit;

import dev.holdfast.api.http.LogEntry;
import java.io.InputStream;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads an export in constant memory, and gives only events that fit the hash chain. Anything wrong is a {@link BadExportException}.
 * That an export was cut short shows only at its end, so act on its events only once {@link #next} has come back empty.
 */
public final class ExportReader {
    private final ExportLines lines;
    private final HashChain chain = new HashChain();
    private long last;

    /** The caller closes the stream. It may be compressed with gzip. */
    public ExportReader(InputStream in) {
        this.lines = new ExportLines(in);
    }

    /** The next event, or none after the last one. */
    public Optional<LogEntry> next() {
        Optional<byte[]> bytes = lines.next();
        if (bytes.isEmpty()) {
            requireWhole();
            return Optional.empty();
        }
        ExportLine line = parse(bytes.get());
        if (!chain.extend(line.entry())) {
            line = line.respelled();
            if (!chain.extend(line.entry())) {
                throw new BadExportException(
                        lines.number(), chain.diagnose(line.entry(), rest()).detail());
            }
        }
        last = chain.position() == 1 ? line.last() : last;
        if (line.last() != last || chain.position() > last) {
            throw new BadExportException(
                    lines.number(),
                    "It is at position " + chain.position() + " of " + line.last()
                            + ", but the first line says that the export ends at position " + last + ".");
        }
        return Optional.of(line.entry());
    }

    /** Reads to the end. */
    public void forEach(Consumer<LogEntry> action) {
        for (Optional<LogEntry> entry = next(); entry.isPresent(); entry = next()) {
            action.accept(entry.get());
        }
    }

    /** The line of the event last given, from 1. */
    public long line() {
        return lines.number();
    }

    private ExportLine parse(byte[] bytes) {
        try {
            return ExportLine.parse(bytes);
        } catch (IllegalArgumentException e) {
            throw new BadExportException(lines.number(), String.valueOf(e.getMessage()));
        }
    }

    private void requireWhole() {
        if (chain.position() == 0) {
            throw new BadExportException(1, "The export is empty.");
        } else if (chain.position() < last) {
            throw new BadExportException(
                    lines.number() + 1,
                    "The export is cut short: it ends at position " + chain.position() + " of " + last + ".");
        }
    }

    /** Whatever can still be read. Damage further on must not hide the first. */
    private Iterator<LogEntry> rest() {
        return Stream.generate(this::nextUnchecked)
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .iterator();
    }

    private Optional<LogEntry> nextUnchecked() {
        try {
            return lines.next().map(bytes -> parse(bytes).entry());
        } catch (BadExportException e) {
            return Optional.empty();
        }
    }
}

package dev.holdfast.api.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.host.file.TextFiles;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import org.jspecify.annotations.Nullable;

/** The lines of an export as UTF-8, since that is what hashes cover. Blank ones are passed over. */
final class ExportLines {
    /** Twice the largest message that an agent may send. */
    private static final int MAX_LINE_BYTES = 8 << 20;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final byte[] GZIP = {0x1f, (byte) 0x8b};

    private final char[] buffer = new char[BUFFER_BYTES];
    private final StringBuilder line = new StringBuilder();
    private final InputStream in;
    private @Nullable Reader text;
    private int start;
    private int end;
    private boolean afterReturn;
    private long number;

    ExportLines(InputStream in) {
        this.in = in;
    }

    /** The number of the line last given, from 1. */
    long number() {
        return number;
    }

    Optional<byte[]> next() {
        try {
            while (readLine()) {
                number++;
                String read = line.toString();
                if (!read.isBlank()) {
                    return Optional.of(read.getBytes(UTF_8));
                }
            }
            return Optional.empty();
        } catch (ZipException | EOFException e) {
            throw new BadExportException(number + 1, "The data is cut short or damaged.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean readLine() throws IOException {
        line.setLength(0);
        while (start < end || fill()) {
            if (afterReturn && buffer[start] == '\n') {
                start++;
            }
            int stop = start;
            while (stop < end && buffer[stop] != '\n' && buffer[stop] != '\r') {
                stop++;
            }
            line.append(buffer, start, stop - start);
            if (line.length() > MAX_LINE_BYTES) {
                throw new BadExportException(
                        number + 1, "It is longer than " + (MAX_LINE_BYTES >> 20) + " MiB, which no event is.");
            }
            afterReturn = stop < end && buffer[stop] == '\r';
            start = stop + 1;
            if (stop < end) {
                return true;
            }
        }
        return line.length() > 0;
    }

    private boolean fill() throws IOException {
        if (text == null) {
            PushbackInputStream peeked = new PushbackInputStream(in, GZIP.length);
            byte[] first = peeked.readNBytes(GZIP.length);
            peeked.unread(first);
            text = TextFiles.reader(Arrays.equals(first, GZIP) ? new GZIPInputStream(peeked, BUFFER_BYTES) : peeked);
        }
        start = 0;
        end = text.read(buffer);
        return end > 0;
    }
}

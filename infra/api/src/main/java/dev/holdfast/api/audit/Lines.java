package dev.holdfast.api.audit;

import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;

/** The lines of an export as bytes, since that is what hashes cover. Blank ones are passed over. */
final class Lines {
    /** Twice the largest message that an agent may send. */
    private static final int MAX_LINE_BYTES = 8 << 20;

    private static final int BUFFER_BYTES = 64 << 10;
    private static final byte[] GZIP = {0x1f, (byte) 0x8b};
    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xef, (byte) 0xbb, (byte) 0xbf};

    private final byte[] buffer = new byte[BUFFER_BYTES];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private InputStream in;
    private boolean opened;
    private int start;
    private int end;
    private boolean afterReturn;
    private long number;

    Lines(InputStream in) {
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
                byte[] bytes = withoutMark(line.toByteArray());
                if (!isBlank(bytes)) {
                    return Optional.of(bytes);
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
        line.reset();
        while (start < end || fill()) {
            if (afterReturn && buffer[start] == '\n') {
                start++;
            }
            int stop = start;
            while (stop < end && buffer[stop] != '\n' && buffer[stop] != '\r') {
                stop++;
            }
            line.write(buffer, start, stop - start);
            if (line.size() > MAX_LINE_BYTES) {
                throw new BadExportException(
                        number + 1, "It is longer than " + (MAX_LINE_BYTES >> 20) + " MiB, which no event is.");
            }
            afterReturn = stop < end && buffer[stop] == '\r';
            start = stop + 1;
            if (stop < end) {
                return true;
            }
        }
        return line.size() > 0;
    }

    private boolean fill() throws IOException {
        if (!opened) {
            opened = true;
            PushbackInputStream peeked = new PushbackInputStream(in, GZIP.length);
            byte[] first = peeked.readNBytes(GZIP.length);
            peeked.unread(first);
            in = Arrays.equals(first, GZIP) ? new GZIPInputStream(peeked, BUFFER_BYTES) : peeked;
        }
        start = 0;
        end = in.read(buffer);
        return end > 0;
    }

    private byte[] withoutMark(byte[] bytes) {
        if (bytes.length > 1 && (bytes[0] == 0 || bytes[1] == 0 || (bytes[0] & 0xfe) == 0xfe)) {
            throw new BadExportException(
                    number, "It is not UTF-8. If it was saved as UTF-16, convert it with 'iconv -f UTF-16 -t UTF-8'.");
        }
        int mark = BYTE_ORDER_MARK.length;
        return Arrays.equals(bytes, 0, Math.min(mark, bytes.length), BYTE_ORDER_MARK, 0, mark)
                ? Arrays.copyOfRange(bytes, mark, bytes.length)
                : bytes;
    }

    private static boolean isBlank(byte[] bytes) {
        for (byte each : bytes) {
            if (each != ' ' && each != '\t') {
                return false;
            }
        }
        return true;
    }
}

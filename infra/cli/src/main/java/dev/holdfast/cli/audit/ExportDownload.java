package dev.holdfast.cli.audit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.api.audit.BadExportException;
import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.backup.controlplane.StoredLog;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.OutputFile;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.host.file.FileErrors;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.io.function.IOBiFunction;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.io.input.TeeInputStream;
import org.apache.commons.io.output.ProxyOutputStream;
import org.jspecify.annotations.Nullable;

/** Fetches an export from the server or a backup target, and checks its chain on the way. A file with its name is always whole. */
final class ExportDownload {
    private static final int BUFFER_BYTES = 64 << 10;

    private ExportDownload() {}

    /** Returns the last event. A log whose chain is broken is saved all the same, as it is evidence, and then reported. */
    static LogEntry save(Connection connection, Path file, boolean overwrite) throws IOException {
        return save(
                file,
                overwrite,
                (partial, compress) ->
                        connection.call(client -> fetch(client.audit().export(), partial, compress)));
    }

    static LogEntry save(StoredLog log, Path file, boolean overwrite) throws IOException {
        return save(file, overwrite, (partial, compress) -> {
            try (OutputStream out = new BufferedOutputStream(open(partial, compress), BUFFER_BYTES)) {
                return new Fetched(log.export(out), null);
            }
        });
    }

    private static LogEntry save(Path file, boolean overwrite, IOBiFunction<Path, Boolean, Fetched> fill)
            throws IOException {
        if (Files.exists(file, LinkOption.NOFOLLOW_LINKS) && !Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS)) {
            throw Failure.badInput(file + " is not a plain file. Name one, or leave it out and redirect the output.");
        }
        try (OutputFile output = new OutputFile(file, overwrite)) {
            output.partial().toFile().deleteOnExit();
            Fetched fetched = fill.apply(output.partial(), file.toString().endsWith(".gz"));
            output.sync();
            output.publish();
            return fetched.requireIntact("Wrote " + file + ", but the server's log is damaged. ");
        }
    }

    static void print(StoredLog log, Terminal terminal) throws IOException {
        try (OutputStream out = new BufferedOutputStream(new TextOutput(terminal), BUFFER_BYTES)) {
            log.export(out);
        }
    }

    /** What has been printed cannot be taken back, so only the start is retried. */
    static LogEntry print(Connection connection, Terminal terminal) {
        OutputStream out = new TextOutput(terminal);
        return copy(connection.call(client -> client.audit().export()), out)
                .requireIntact("The server's log is damaged. ");
    }

    private record Fetched(
            @Nullable LogEntry last, @Nullable BadExportException damage) {
        LogEntry requireIntact(String otherwise) {
            if (damage != null) {
                throw Failure.failed(otherwise + damage.getMessage());
            }
            return requireNonNull(last);
        }
    }

    private static Fetched fetch(InputStream from, Path file, boolean compress) {
        try (OutputStream out = open(file, compress)) {
            return copy(from, out);
        } catch (IOException e) {
            throw unwritable(e);
        }
    }

    private static OutputStream open(Path file, boolean compress) throws IOException {
        OutputStream plain = Files.newOutputStream(file);
        return compress ? new GZIPOutputStream(plain, BUFFER_BYTES) : plain;
    }

    private static Fetched copy(InputStream from, OutputStream to) {
        try (InputStream in = tee(from, to)) {
            try {
                LogEntry[] last = new LogEntry[1];
                new ExportReader(in).forEach(entry -> last[0] = entry);
                return new Fetched(last[0], null);
            } catch (BadExportException e) {
                in.transferTo(OutputStream.nullOutputStream());
                return new Fetched(null, e);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Not an {@link UncheckedIOException}, which would be taken for the server's absence and retried. */
    private static Failure unwritable(IOException e) {
        return Failure.failed("The export cannot be written: " + FileErrors.cause(e) + ".");
    }

    private static InputStream tee(InputStream from, OutputStream to) {
        InputStream download = new ProxyInputStream(from) {
            @Override
            protected void handleIOException(IOException e) {
                // A broken connection must not be taken for a damaged log.
                throw new UncheckedIOException(new IOException("The server broke off the export", e));
            }
        };
        return new TeeInputStream(download, new ProxyOutputStream(to) {
            @Override
            protected void handleIOException(IOException e) {
                throw unwritable(e);
            }
        });
    }

    /** Passes whole lines on unescaped, since an export has to keep its bytes. */
    private static final class TextOutput extends OutputStream {
        private final ByteArrayOutputStream pending = new ByteArrayOutputStream();
        private final Terminal terminal;

        TextOutput(Terminal terminal) {
            this.terminal = terminal;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) {
            int end = offset + length;
            while (end > offset && bytes[end - 1] != '\n') {
                end--;
            }
            pending.write(bytes, offset, end - offset);
            if (end > offset) {
                terminal.out().write(pending.toString(UTF_8));
                pending.reset();
            }
            pending.write(bytes, end, offset + length - end);
            if (terminal.out().checkError()) {
                throw Failure.failed("The export is cut short: its output was closed, or is full.");
            }
        }
    }
}

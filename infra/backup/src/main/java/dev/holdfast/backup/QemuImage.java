package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.backup.NbdConnection.Command;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;

/** A qcow2 file, which a {@code qemu-nbd} of its own reads and writes. That process ends with this one. */
public final class QemuImage implements Image {
    private static final Duration PATIENCE = Duration.ofSeconds(60);
    private static final int GLANCE_MILLIS = 5;
    private static final int MAX_REQUEST = 16 << 20;

    private final Path file;
    private final Process server;
    private final NbdConnection connection;

    private QemuImage(Path file, Process server, NbdConnection connection) {
        this.file = file;
        this.server = server;
        this.connection = connection;
    }

    /** The file must exist. Its backing files are only read. */
    public static QemuImage open(Path qcow2) throws IOException {
        return open(qcow2, qcow2.toAbsolutePath().toString());
    }

    /** {@code image} is the file as QEMU is to open it, which may name other backing files than its header does. */
    public static QemuImage open(Path qcow2, String image) throws IOException {
        Path directory = Files.createTempDirectory("holdfast-nbd-");
        Path socket = directory.resolve("socket").toAbsolutePath();
        Path log = directory.resolve("log");
        try {
            Process server = start(new ProcessBuilder(
                            "env",
                            // Otherwise each request's buffer is mapped and cleared anew.
                            "MALLOC_MMAP_THRESHOLD_=" + 2 * MAX_REQUEST,
                            "MALLOC_TRIM_THRESHOLD_=" + 4 * MAX_REQUEST,
                            "setpriv",
                            "--pdeathsig",
                            "KILL",
                            "qemu-nbd",
                            "--format=qcow2",
                            "--cache=writeback",
                            "--discard=unmap",
                            "--socket=" + socket,
                            image)
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile()));
            try {
                return new QemuImage(qcow2, server, connect(server, socket));
            } catch (IOException e) {
                server.destroyForcibly().onExit().join();
                String said = new String(Files.readAllBytes(log), UTF_8).strip().replace('\n', ' ');
                throw new IOException("Cannot open " + qcow2 + ": " + (said.isEmpty() ? e.getMessage() : said), e);
            }
        } finally {
            Files.deleteIfExists(socket);
            Files.deleteIfExists(log);
            Files.delete(directory);
        }
    }

    /** The kernel sends the signal when the thread that started the child ends, so that thread waits for it. */
    private static Process start(ProcessBuilder command) throws IOException {
        CompletableFuture<Process> started = new CompletableFuture<>();
        DaemonThreads.executor("qemu-nbd").execute(() -> {
            try {
                Process process = command.start();
                started.complete(process);
                process.onExit().join();
            } catch (IOException | RuntimeException e) {
                started.completeExceptionally(e);
            }
        });
        try {
            return started.join();
        } catch (CompletionException e) {
            throw new IOException("Cannot start qemu-nbd: " + e.getMessage(), e);
        }
    }

    private static NbdConnection connect(Process server, Path socket) throws IOException {
        Deadline deadline = Deadline.in(PATIENCE);
        while (true) {
            SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
            try {
                channel.connect(UnixDomainSocketAddress.of(socket));
                return new NbdConnection(channel);
            } catch (IOException e) {
                channel.close();
                if (hasEnded(server, GLANCE_MILLIS) || deadline.passed()) {
                    throw e;
                }
            }
        }
    }

    private static boolean hasEnded(Process server, long withinMillis) throws InterruptedIOException {
        try {
            return server.waitFor(withinMillis, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw Workers.interrupted();
        }
    }

    @Override
    public void read(long offset, ByteBuffer into) throws IOException {
        transfer(Command.READ, offset, into);
    }

    @Override
    public void write(long offset, ByteBuffer bytes) throws IOException {
        transfer(Command.WRITE, offset, bytes);
    }

    @Override
    public void zero(long offset, long length) throws IOException {
        for (long done = 0; done < length; done += MAX_REQUEST) {
            request(
                    Command.WRITE_ZEROES,
                    offset + done,
                    (int) Math.min(MAX_REQUEST, length - done),
                    ByteBuffer.allocate(0));
        }
    }

    @Override
    public void flush() throws IOException {
        request(Command.FLUSH, 0, 0, ByteBuffer.allocate(0));
    }

    private void transfer(Command command, long offset, ByteBuffer data) throws IOException {
        for (long at = offset; data.hasRemaining(); ) {
            int length = Math.min(MAX_REQUEST, data.remaining());
            request(command, at, length, data.slice(data.position(), length));
            data.position(data.position() + length);
            at += length;
        }
    }

    private synchronized void request(Command command, long offset, int length, ByteBuffer data) throws IOException {
        try {
            connection.request(command, offset, length, data);
        } catch (ClosedByInterruptException e) {
            throw Workers.interrupted();
        } catch (IOException e) {
            throw new IOException(
                    "Cannot " + (command == Command.READ ? "read " : "write ") + file + ": " + e.getMessage() + ".", e);
        }
    }

    /** Returns when the file is no longer locked. The server closes it and ends once its client has gone. */
    @Override
    public void close() throws IOException {
        try {
            connection.close();
            hasEnded(server, PATIENCE.toMillis());
        } finally {
            server.destroyForcibly().onExit().join();
        }
    }
}

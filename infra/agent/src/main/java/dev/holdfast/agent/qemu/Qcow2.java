package dev.holdfast.agent.qemu;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Makes and inspects layers that no daemon has open. */
public final class Qcow2 {
    private static final int MAGIC = 0x514649fb;
    private static final int HEADER_BYTES = 80;
    private static final int SIZE_OFFSET = 24;
    private static final int INCOMPATIBLE_FEATURES_OFFSET = 72;
    private static final long CORRUPT = 2;
    private static final int CHECK_FOUND_LEAKS = 3;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private record Exit(int code, String output) {}

    private Qcow2() {}

    public static void create(Path layer, Size size) throws IOException {
        Exit exit = qemuImg(layer, "create", "-q", "-f", "qcow2", layer.toString(), Long.toString(size.bytes()));
        Optional<String> flaw = exit.code() == 0 ? headerFlaw(layer, size) : Optional.of(exit.output());
        if (flaw.isPresent()) {
            throw new UnusableException(flaw.get());
        }
    }

    /** What is wrong with the header, which may be read while a daemon has the file open. */
    public static Optional<String> headerFlaw(Path layer, Size size) throws IOException {
        ByteBuffer header;
        try (InputStream in = Files.newInputStream(layer)) {
            header = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
        }
        if (header.limit() < HEADER_BYTES
                || header.getInt(0) != MAGIC
                || (header.getLong(INCOMPATIBLE_FEATURES_OFFSET) & CORRUPT) != 0) {
            return Optional.of(layer.getFileName() + " is no sound qcow2 image.");
        }
        long found = header.getLong(SIZE_OFFSET);
        return found == size.bytes()
                ? Optional.empty()
                : Optional.of("%s holds %d bytes, not %d.".formatted(layer.getFileName(), found, size.bytes()));
    }

    /** What is wrong with the metadata. Leaked clusters, which any crash leaves, cost only space. */
    public static Optional<String> flaw(Path layer) throws IOException {
        Exit exit = qemuImg(layer, "check", "-q", "-U", "-f", "qcow2", layer.toString());
        return exit.code() == 0 || exit.code() == CHECK_FOUND_LEAKS
                ? Optional.empty()
                : Optional.of(layer.getFileName() + " fails its check: " + exit.output());
    }

    private static Exit qemuImg(Path layer, String... arguments) throws IOException {
        List<String> command =
                Stream.concat(Stream.of("qemu-img"), Stream.of(arguments)).toList();
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        CompletableFuture<Process> timer = process.onExit()
                .orTimeout(PATIENCE.toSeconds(), TimeUnit.SECONDS)
                .exceptionally(late -> process.destroyForcibly());
        try (InputStream out = process.getInputStream()) {
            String output =
                    new String(out.readNBytes(500), UTF_8).lines().findFirst().orElse("");
            out.transferTo(OutputStream.nullOutputStream());
            int code = timer.join().onExit().join().exitValue();
            if (code > 128) {
                throw new IOException("qemu-img was killed while it worked on " + layer + ".");
            }
            return new Exit(code, output);
        }
    }
}

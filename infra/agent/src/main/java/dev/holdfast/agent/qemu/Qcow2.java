package dev.holdfast.agent.qemu;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Makes and inspects layers that no daemon has open. */
public final class Qcow2 {
    private static final int MAGIC = 0x514649fb;
    private static final int HEADER_BYTES = 80;
    private static final int SIZE_OFFSET = 24;
    private static final int INCOMPATIBLE_FEATURES_OFFSET = 72;
    private static final long CORRUPT = 2;
    private static final int CHECK_FOUND_LEAKS = 3;
    private static final ProgramRunner RUNNER = new ProgramRunner(Duration.ofMinutes(2), 4096);

    private Qcow2() {}

    public static void create(Path layer, Size size) throws IOException {
        make(layer, size, "create", "-q", "-f", "qcow2", layer.toString());
    }

    /** The header names {@code backing}, a file beside it, so that plain {@code qemu-img} reads the whole chain. */
    public static void createOver(Path layer, Size size, String backing) throws IOException {
        make(layer, size, "create", "-q", "-f", "qcow2", "-u", "-F", "qcow2", "-b", backing, layer.toString());
    }

    /** Changes only the header. An empty name is none. */
    public static void nameBacking(Path layer, String backing) throws IOException {
        succeed(qemuImg(layer, "rebase", "-q", "-u", "-f", "qcow2", "-F", "qcow2", "-b", backing, layer.toString()));
    }

    public static void grow(Path layer, Size size) throws IOException {
        make(layer, size, "resize", "-q", image(options(List.of(layer), true)));
        DurableFile.sync(layer);
    }

    /** The block driver's options for these layers, oldest first. What is only read takes no lock, and so is in nobody's way. */
    public static Map<String, Object> options(List<Path> layers, boolean writable) {
        int top = layers.size() - 1;
        Map<String, Object> options = new HashMap<>();
        options.put("driver", "qcow2");
        options.put(
                "file",
                Map.of("driver", "file", "filename", layers.get(top).toString(), "locking", writable ? "auto" : "off"));
        options.put("backing", top == 0 ? null : options(layers.subList(0, top), false));
        return options;
    }

    /** Options, as {@code qemu-img} takes them in place of a file name. */
    public static String image(Map<String, ?> options) {
        return "json:" + Json.text(options);
    }

    /** The same for one layer that is written once, in bulk. That is much faster past the page cache, where the file system allows it. */
    public static Map<String, Object> optionsForFilling(Path layer) throws IOException {
        Map<String, Object> options = options(List.of(layer), true);
        options.put("cache", Map.of("direct", allowsDirectIo(layer)));
        return options;
    }

    public static boolean allowsDirectIo(Path layer) throws IOException {
        return run(layer, List.of("dd", "if=" + layer, "iflag=direct", "count=0", "status=none"))
                        .status()
                == 0;
    }

    /** What one layer would take that held all that these hold. */
    public static Size mergedSize(List<Path> layers) throws IOException {
        String required =
                succeed(qemuImg(layers.get(0), "measure", "-U", "-O", "qcow2", image(options(layers, false))));
        return new Size(Long.parseLong(required.replaceAll("\\D", "")));
    }

    /** What each file takes on its disk, which is less than its length where it has holes. */
    public static List<Size> usage(List<Path> layers) throws IOException {
        if (layers.isEmpty()) {
            return List.of();
        }
        List<String> command = new ArrayList<>(List.of("stat", "--printf=%b %B ", "--"));
        layers.forEach(layer -> command.add(layer.toString()));
        Matcher blocks = Pattern.compile("(\\d+) (\\d+)").matcher(succeed(run(layers.get(0), command)));
        return blocks.results()
                .map(found -> new Size(Long.parseLong(found.group(1)) * Long.parseLong(found.group(2))))
                .toList();
    }

    /** The size is the last of the command's arguments. */
    private static void make(Path layer, Size size, String... arguments) throws IOException {
        Stream<String> sized = Stream.concat(Stream.of(arguments), Stream.of(Long.toString(size.bytes())));
        succeed(qemuImg(layer, sized.toArray(String[]::new)));
        headerFlaw(layer, size, size).ifPresent(flaw -> {
            throw new UnusableException(flaw);
        });
    }

    private static String succeed(ProgramRunner.Result result) {
        if (result.status() != 0) {
            throw new UnusableException(result.output());
        }
        return result.output();
    }

    /** The size that a client sees, of a layer whose header is sound. */
    public static Size sizeOf(Path layer) throws IOException {
        return new Size(header(layer).getLong(SIZE_OFFSET));
    }

    private static ByteBuffer header(Path layer) throws IOException {
        try (InputStream in = Files.newInputStream(layer)) {
            return ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
        }
    }

    /** What is wrong with the header, which may be read while a daemon has the file open. */
    public static Optional<String> headerFlaw(Path layer, Size size, Size atMost) throws IOException {
        ByteBuffer header = header(layer);
        if (header.limit() < HEADER_BYTES
                || header.getInt(0) != MAGIC
                || (header.getLong(INCOMPATIBLE_FEATURES_OFFSET) & CORRUPT) != 0) {
            return Optional.of(layer.getFileName() + " is no sound qcow2 image.");
        }
        long found = header.getLong(SIZE_OFFSET);
        return found >= size.bytes() && found <= atMost.bytes()
                ? Optional.empty()
                : Optional.of("%s holds %d bytes, not %d.".formatted(layer.getFileName(), found, size.bytes()));
    }

    /** Like {@link #flaw}, but only if a quick look gives cause. It is for a layer that nothing writes to. */
    public static Optional<String> evidentFlaw(Path layer) throws IOException {
        return Refcounts.fit(layer) ? Optional.empty() : flaw(layer);
    }

    /** For a layer that a server may be writing to. */
    public static boolean isCutShort(Path layer) throws IOException {
        return !Refcounts.fit(layer) && L2Tables.pointPastEnd(layer);
    }

    /** What is wrong with the metadata. Leaked clusters, which any crash leaves, cost only space. */
    public static Optional<String> flaw(Path layer) throws IOException {
        ProgramRunner.Result result = qemuImg(layer, "check", "-q", "-U", image(options(List.of(layer), false)));
        return result.status() == 0 || result.status() == CHECK_FOUND_LEAKS
                ? Optional.empty()
                : Optional.of(layer.getFileName() + " fails its check: " + result.output());
    }

    /** Like {@link #flaw}, after the layer has been flushed and dropped from the page cache. */
    public static Optional<String> flawOnDisk(Path layer) throws IOException {
        ProgramRunner.Result dropped = run(
                layer,
                List.of(
                        "dd",
                        "of=" + layer,
                        "oflag=nocache",
                        "conv=notrunc,nocreat,fdatasync",
                        "count=0",
                        "status=none"));
        return dropped.status() == 0
                ? flaw(layer)
                : Optional.of(layer.getFileName() + " cannot be flushed: " + dropped.output());
    }

    private static ProgramRunner.Result qemuImg(Path layer, String... arguments) throws IOException {
        return run(
                layer,
                Stream.concat(Stream.of("qemu-img"), Stream.of(arguments)).toList());
    }

    /** Only the first line of the output is kept. */
    private static ProgramRunner.Result run(Path layer, List<String> command) throws IOException {
        ProgramRunner.Result result = RUNNER.run(command.toArray(String[]::new));
        if (result.status() > 128) {
            throw new IOException(command.get(0) + " was killed while it worked on " + layer + ".");
        }
        return new ProgramRunner.Result(
                result.status(), result.output().lines().findFirst().orElse(""));
    }
}

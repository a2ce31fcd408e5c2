package dev.holdfast.agent.zfs;

import dev.holdfast.agent.support.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/** The {@code zfs} command, in the forms that OpenZFS and zfs-fuse both take. */
final class Zfs {
    /** A pool that has lost its devices answers nothing, and the node's other disks must not wait for it. */
    private static final Duration LOOK = Duration.ofSeconds(20);

    private static final Duration CHANGE = Duration.ofMinutes(10);
    private static final int QUOTED_LENGTH = 400;
    private static final int CHUNK_BYTES = 1 << 20;

    private Zfs() {}

    /** The dataset, then its children and snapshots. Empty if there is none of that name. */
    static List<Dataset> family(String name) throws IOException {
        return familyWithBookmarks(name).stream()
                .filter(dataset -> !dataset.isBookmark())
                .toList();
    }

    /** OpenZFS lists bookmarks unasked, and zfs-fuse has none. They hold no data, and go with their dataset. */
    static List<Dataset> familyWithBookmarks(String name) throws IOException {
        try {
            String columns = "name,property,source,value";
            return Dataset.parse(execute(
                    LOOK, List.of("zfs", "get", "-H", "-p", "-d", "1", "-o", columns, Dataset.PROPERTIES, name)));
        } catch (ZfsException e) {
            if (e.isAbsence()) {
                return List.of();
            }
            throw e;
        }
    }

    static Optional<Dataset> find(String name) throws IOException {
        return family(name).stream()
                .filter(dataset -> dataset.name().equals(name))
                .findFirst();
    }

    /** The dataset appears with all of its properties, or not at all. */
    static void create(String name, List<String> assignments) throws IOException {
        List<String> words = new ArrayList<>(List.of("create"));
        assignments.forEach(assignment -> words.addAll(List.of("-o", assignment)));
        words.add(name);
        run(words.toArray(String[]::new));
    }

    static void run(String... arguments) throws IOException {
        execute(CHANGE, Stream.concat(Stream.of("zfs"), Stream.of(arguments)).toList());
    }

    /** By its path, and never lazily. {@code zfs unmount} may take another of the dataset's mounts instead. */
    static void unmount(Path point) throws IOException {
        execute(CHANGE, List.of("umount", "--no-canonicalize", point.toString()));
    }

    /** Makes {@code target} a copy that shares nothing with the snapshot. {@code going} is told the bytes so far, and may stop it. */
    static void copy(String snapshot, String target, LongPredicate going) throws IOException {
        Process send = builder(List.of("zfs", "send", snapshot)).start();
        try {
            Process receive = builder(List.of("zfs", "receive", "-u", target))
                    .redirectErrorStream(true)
                    .start();
            try {
                Future<String> sender = collect(send.getErrorStream());
                Future<String> receiver = collect(receive.getInputStream());
                pump(send.getInputStream(), receive.getOutputStream(), going);
                // Whichever fails first breaks the other's pipe, so the words of both are needed.
                String words = await(sender, CHANGE, "zfs send") + " " + await(receiver, CHANGE, "zfs receive");
                if (send.onExit().join().exitValue() != 0
                        || receive.onExit().join().exitValue() != 0) {
                    throw failure("zfs send and receive", words);
                }
            } finally {
                receive.destroyForcibly();
            }
        } finally {
            send.destroyForcibly();
        }
    }

    private static void pump(InputStream from, OutputStream to, LongPredicate going) throws InterruptedIOException {
        byte[] chunk = new byte[CHUNK_BYTES];
        long done = 0;
        try (from;
                to) {
            for (int count = from.read(chunk); count >= 0 && going.test(done); count = from.read(chunk)) {
                to.write(chunk, 0, count);
                done += count;
            }
        } catch (IOException e) {
            // The receiver has ended, and its status says why.
        }
        if (!going.test(done)) {
            throw new InterruptedIOException("The copy is no longer wanted.");
        }
    }

    private static String execute(Duration limit, List<String> command) throws IOException {
        String name = command.get(0).equals("zfs") ? "zfs " + command.get(1) : command.get(0);
        Process process = builder(command).start();
        try {
            process.getOutputStream().close();
            Future<String> complaints = collect(process.getErrorStream());
            String output = await(collect(process.getInputStream()), limit, name);
            if (process.onExit().join().exitValue() != 0) {
                throw failure(name, await(complaints, limit, name));
            }
            return output;
        } finally {
            process.destroyForcibly();
        }
    }

    private static ProcessBuilder builder(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(command);
        builder.environment().put("LC_ALL", "C");
        return builder;
    }

    private static Future<String> collect(InputStream stream) {
        FutureTask<String> text = new FutureTask<>(() -> new String(stream.readAllBytes(), StandardCharsets.UTF_8));
        Threads.spare().execute(text);
        return text;
    }

    private static String await(Future<String> text, Duration limit, String name) throws IOException {
        try {
            return text.get(limit.toSeconds(), TimeUnit.SECONDS);
        } catch (TimeoutException | ExecutionException | InterruptedException e) {
            throw new IOException(name + " gave no answer within " + limit.toSeconds() + " s.", e);
        }
    }

    private static ZfsException failure(String name, String output) {
        String words = output.strip().replaceAll("\\s+", " ");
        return new ZfsException(name + " failed: " + words.substring(0, Math.min(words.length(), QUOTED_LENGTH)));
    }
}

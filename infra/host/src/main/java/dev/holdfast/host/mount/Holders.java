package dev.holdfast.host.mount;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Who has a volume mounted or open, in any mount namespace. It reads only tables and links in {@code /proc}, since a look at
 * the files themselves would hang on any dead file system of the machine.
 */
public final class Holders {
    private static final Path PROC = Path.of("/proc");

    /** A mount, and the processes that see it. */
    public record Seen(Mount mount, List<String> pids) {
        /** Ways to the mount point from any namespace, one through each process. Each lasts only as long as its process. */
        List<Path> paths() {
            return pids.stream()
                    .map(pid -> Path.of(PROC + "/" + pid + "/root" + mount.point()))
                    .toList();
        }

        /** A process that has a file open or its working directory there. */
        public Optional<String> user() {
            return pids.stream()
                    .filter(pid -> filesOf(pid).anyMatch(file -> file.startsWith(mount.point())))
                    .findFirst();
        }

        @Override
        public String toString() {
            return user().map(pid -> "in use at " + mount.point() + " by " + name(pid))
                    .orElseGet(() -> "mounted at " + mount.point() + " in the mount namespace of " + name(pids.get(0)));
        }
    }

    private Holders() {}

    /** Those of this process's own namespace come first. */
    public static List<Seen> mounts(Predicate<Mount> wanted) {
        Map<String, List<String>> views = new LinkedHashMap<>();
        Stream.concat(Stream.of(Long.toString(ProcessHandle.current().pid())), pids())
                .distinct()
                .forEach(pid -> views.computeIfAbsent(view(pid), view -> new ArrayList<>())
                        .add(pid));
        // Processes that have ended, or are another user's.
        views.remove("");
        return views.values().stream()
                .flatMap(pids -> table(pids).stream().filter(wanted).map(mount -> new Seen(mount, pids)))
                .toList();
    }

    /** A process's mount namespace and root, which decide what paths mean to it. */
    static String view(String pid) {
        return Stream.concat(link(pid, "ns/mnt"), link(pid, "root"))
                .map(Path::toString)
                .collect(Collectors.joining(" "));
    }

    /** In words, whatever keeps the device from going. */
    static Optional<String> of(LoopDevice loop) {
        return among(mounts(loop::isUsedBy))
                .or(() -> opening(loop))
                .or(() -> loop.isClaimed()
                        ? Optional.of("held through " + loop.device()
                                + " by a lazily unmounted file system, or by another device")
                        : Optional.empty());
    }

    /** In words, the one that is most in the way. */
    static Optional<String> among(List<Seen> mounts) {
        return Stream.concat(mounts.stream().filter(seen -> seen.user().isPresent()), mounts.stream())
                .findFirst()
                .map(Seen::toString);
    }

    private static Optional<String> opening(LoopDevice loop) {
        return pids().filter(pid -> filesOf(pid).anyMatch(loop.device()::equals))
                .findFirst()
                .map(pid -> "open as " + loop.device() + " in " + name(pid));
    }

    private static List<Mount> table(List<String> pids) {
        for (String pid : pids) {
            try {
                return Mount.seenBy(pid);
            } catch (IOException e) {
                // It has ended. The next one has the same table.
            }
        }
        return List.of();
    }

    private static Stream<String> pids() {
        return names(PROC).filter(name -> Character.isDigit(name.charAt(0)));
    }

    private static Stream<Path> filesOf(String pid) {
        Stream<String> open = names(PROC.resolve(pid).resolve("fd")).map(number -> "fd/" + number);
        return Stream.concat(Stream.of("cwd", "exe"), open).flatMap(name -> link(pid, name));
    }

    static Stream<String> names(Path directory) {
        return Stream.of(Objects.requireNonNullElse(directory.toFile().list(), new String[0]));
    }

    private static Stream<Path> link(String pid, String name) {
        try {
            return Stream.of(Files.readSymbolicLink(PROC.resolve(pid).resolve(name)));
        } catch (IOException e) {
            return Stream.empty();
        }
    }

    private static String name(String pid) {
        try {
            String program = new String(Files.readAllBytes(PROC.resolve(pid).resolve("comm")), UTF_8);
            return "process " + pid + " (" + program.strip().replaceAll("\\p{Cntrl}", "?") + ")";
        } catch (IOException e) {
            return "process " + pid;
        }
    }
}

package dev.holdfast.host.process;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the system's programs on the PATH, and says how to get those that are not there. */
public final class Executables {
    /** The programs of each Debian package. Any other is one of util-linux. */
    private static final Map<String, List<String>> PACKAGES = Map.ofEntries(
            Map.entry("coreutils", List.of("dd", "du", "stat", "sync")),
            Map.entry("corosync", List.of("corosync", "corosync-cfgtool", "corosync-cmapctl", "corosync-quorumtool")),
            Map.entry("dash", List.of("sh")),
            Map.entry("e2fsprogs", List.of("e2fsck", "mkfs.ext4", "resize2fs")),
            Map.entry("libnbd-bin", List.of("nbdfuse", "nbdinfo")),
            Map.entry("mount", List.of("losetup", "mount", "umount")),
            Map.entry("pacemaker-cli-utils", List.of("cibadmin", "crm_node")),
            Map.entry("perl-base", List.of("perl")),
            Map.entry("qemu-system-common", List.of("qemu-storage-daemon")),
            Map.entry("qemu-utils", List.of("qemu-img", "qemu-nbd")),
            Map.entry("xfsprogs", List.of("mkfs.xfs", "xfs_growfs")),
            Map.entry("zfsutils-linux", List.of("zfs")));

    private Executables() {}

    public static Optional<Path> find(String program) {
        return Stream.of(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(directory -> Path.of(directory).resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }

    public static boolean onPath(String program) {
        return find(program).isPresent();
    }

    /** If any is missing, throws an exception whose message names it and the command that installs it. */
    public static void require(Function<String, RuntimeException> failure, String... programs) {
        List<String> missing =
                Stream.of(programs).filter(program -> !onPath(program)).toList();
        if (!missing.isEmpty()) {
            throw failure.apply("Not on the PATH: " + String.join(", ", missing)
                    + ". On Debian, run: sudo apt-get install "
                    + missing.stream().map(Executables::packageOf).distinct().collect(Collectors.joining(" ")));
        }
    }

    private static String packageOf(String program) {
        return PACKAGES.entrySet().stream()
                .filter(entry -> entry.getValue().contains(new File(program).getName()))
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("util-linux");
    }
}

package dev.holdfast.agent.process;

import dev.holdfast.agent.release.Kept;
import dev.holdfast.agent.support.UnusableException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/** The programs that the agent runs. */
public final class Tools {
    /** That of the release that runs, or else the one on the PATH. */
    public static final String QSD = Kept.storageDaemon().orElse(Tools.DEFAULT_QSD);

    public static final String DEFAULT_QSD = "qemu-storage-daemon";

    private record Tool(String program, String debianPackage) {}

    private static final List<Tool> NEEDED = List.of(
            new Tool(QSD, "qemu-system-common"),
            new Tool("qemu-img", "qemu-utils"),
            new Tool("nbdkit", "nbdkit"),
            new Tool("perl", "perl-base"),
            new Tool("setsid", "util-linux"),
            new Tool("setpriv", "util-linux"),
            new Tool("stat", "coreutils"),
            new Tool("mkfifo", "coreutils"),
            new Tool("sh", "dash"));

    private Tools() {}

    public static void requireAll() {
        List<Tool> missing =
                NEEDED.stream().filter(tool -> find(tool.program()).isEmpty()).toList();
        if (!missing.isEmpty()) {
            throw new UnusableException("Not on the PATH: %s. On Debian, run: sudo apt-get install %s"
                    .formatted(
                            missing.stream().map(Tool::program).collect(Collectors.joining(", ")),
                            missing.stream().map(Tool::debianPackage).collect(Collectors.joining(" "))));
        }
    }

    public static boolean onPath(String program) {
        return find(program).isPresent();
    }

    public static Optional<Path> find(String program) {
        return Arrays.stream(System.getenv().getOrDefault("PATH", "").split(":", -1))
                .map(directory -> Path.of(directory).resolve(program))
                .filter(Files::isExecutable)
                .findFirst();
    }
}

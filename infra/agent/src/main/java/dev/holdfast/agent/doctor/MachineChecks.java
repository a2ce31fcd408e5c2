package dev.holdfast.agent.doctor;

import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.api.agent.DoctorReport.Check;
import dev.holdfast.host.process.Executables;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The checks of the programs and the kernel, which no setting changes. */
final class MachineChecks {
    private static final String TESTED_QEMU = "7.2.";
    private static final Pattern VERSION = Pattern.compile("\\d+\\.\\d+\\.\\d+");
    private static final ProgramRunner RUNNER = new ProgramRunner(Duration.ofSeconds(20));
    private static final List<String> FOR_MOUNTING = List.of("nbdfuse", "nbdinfo", "losetup", "mkfs.ext4");

    private MachineChecks() {}

    static List<Check> checks() {
        return List.of(
                CheckReporter.of("programs", MachineChecks::programs),
                CheckReporter.of("qemu", MachineChecks::qemu),
                CheckReporter.of("mounting", MachineChecks::mounting));
    }

    private static Check programs(CheckReporter report) {
        AgentTools.requireAll();
        return report.ok("All that the agent runs is on the PATH.");
    }

    private static Check qemu(CheckReporter report) throws IOException {
        String version = versionFrom(AgentTools.QSD, "--version").orElse(null);
        if (version == null) {
            return report.failed(
                    AgentTools.QSD + " does not run. On Debian, run: sudo apt-get install qemu-system-common");
        }
        return version.startsWith(TESTED_QEMU)
                ? report.ok("Version " + version + ".")
                : report.warning("Version " + version + " is untested. Use 7.2, as in Debian 12.");
    }

    private static Check mounting(CheckReporter report) {
        List<String> missing = Stream.concat(
                        FOR_MOUNTING.stream().filter(program -> !Executables.onPath(program)),
                        Stream.of("/dev/fuse", "/dev/loop-control").filter(device -> !Files.exists(Path.of(device))))
                .toList();
        return missing.isEmpty()
                ? report.ok("Root can mount volumes here.")
                : report.warning("Volumes cannot be mounted here without " + String.join(", ", missing)
                        + ". Install libnbd-bin, mount and e2fsprogs, and load the modules fuse and loop.");
    }

    /** Empty unless the program succeeds and prints one. */
    private static Optional<String> versionFrom(String... command) throws IOException {
        if (!Executables.onPath(command[0])) {
            return Optional.empty();
        }
        ProgramRunner.Result result = RUNNER.run(command);
        Matcher version = VERSION.matcher(result.output());
        return result.status() == 0 && version.find() ? Optional.of(version.group()) : Optional.empty();
    }
}

package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The real scripts, in a checkout of their own, on a path where Java, Maven and apt only note their arguments. */
class LauncherTest {
    private static final List<String> REAL =
            List.of("bash", "env", "readlink", "mkdir", "flock", "find", "touch", "rm", "mv", "cat");
    private static final List<String> NEEDED = List.of(
            "qemu-storage-daemon",
            "qemu-img",
            "qemu-io",
            "perl",
            "setsid",
            "setpriv",
            "unshare",
            "nbdcopy",
            "nbdinfo",
            "mkfs.ext4",
            "e2fsck",
            "fio",
            "kcat");
    private static final String JARS =
            "infra/cli/target/holdfast-cli.jar infra/agent/target/holdfast-agent.jar infra/server/target/quarkus-app/quarkus-run.jar";

    @TempDir
    Path temporary;

    private Path checkout;
    private Path bin;
    private final Map<String, String> environment = new HashMap<>();

    private record Result(int status, String output) {}

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = temporary.resolve("my checkout");
        bin = Files.createDirectory(temporary.resolve("bin"));
        for (String script : List.of("holdfast", "scripts/packages", "scripts/lib/jars.sh", "scripts/lib/common.sh")) {
            Files.createDirectories(checkout.resolve(script).getParent());
            Files.copy(Path.of("../..", script), checkout.resolve(script));
        }
        Files.createFile(checkout.resolve("pom.xml"));
        Files.createSymbolicLink(bin.resolve("holdfast"), checkout.resolve("holdfast"));
        for (String program : REAL) {
            Files.createSymbolicLink(bin.resolve(program), Path.of("/usr/bin", program));
        }
        for (String program : NEEDED) {
            fake(program, "");
        }
        fake("java", "echo \"java $LC_ALL pid=$$ $*\"; [[ $* != *--stay ]] || exec cat");
        fake(
                "mvn",
                "echo \"mvn $*\"; for jar in " + JARS
                        + "; do mkdir -p ${jar%/*}; touch $jar; done; exit ${MVN_STATUS:-0}");
        fake("sudo", "shift; exec env \"$@\"");
        fake("true", "");
        fake("apt-get", "echo \"apt-get $DEBIAN_FRONTEND $*\"; [[ $* != *install* ]] || mv '" + bin + "'/kcat{.away,}");
    }

    private void fake(String name, String body) throws IOException {
        Path program = Files.writeString(bin.resolve(name), "#!/bin/bash\n" + body + "\n");
        Files.setPosixFilePermissions(program, PosixFilePermissions.fromString("rwx------"));
    }

    private Process start(String line) throws IOException {
        List<String> command = new ArrayList<>(List.of(bin.resolve("holdfast").toString()));
        command.addAll(List.of(line.split(" ")));
        ProcessBuilder builder =
                new ProcessBuilder(command).directory(temporary.toFile()).redirectErrorStream(true);
        builder.environment().clear();
        builder.environment().put("PATH", bin.toString());
        builder.environment().putAll(environment);
        return builder.start();
    }

    private Result run(String line) throws IOException {
        Process process = start(line);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        return new Result(process.onExit().join().exitValue(), output);
    }

    private void editSource() throws IOException {
        Path source = Files.createDirectories(checkout.resolve("sagas/src/main"));
        Files.setLastModifiedTime(source, FileTime.from(Instant.now().plusSeconds(60)));
    }

    @Test
    void itBecomesTheRightProgram() throws IOException {
        environment.put("HOLDFAST_JAVA_OPTS", "-Da=* -Xmx1g");
        Process server = start("server --port 1");

        assertThat(new String(server.getInputStream().readAllBytes(), UTF_8))
                .contains(
                        "java C.UTF-8 pid=" + server.pid() + " -Xms320m -Xmx512m",
                        "-Da=* -Xmx1g -jar ",
                        "quarkus-run.jar --port 1");
        assertThat(run("agent stop-storage x").output()).contains("-Xmx48m", "holdfast-agent.jar stop-storage x");
        assertThat(run("volume list").output())
                .contains("-Dholdfast.launcher=" + checkout.toRealPath(), "holdfast-cli.jar volume list");
    }

    @Test
    void onlyALongRunningProgramRebuildsAfterAnEdit() throws IOException {
        assertThat(run("server").output()).contains("holdfast: building", "mvn ");
        assertThat(run("server").output()).doesNotContain("mvn ");

        editSource();
        assertThat(run("volume list").output()).doesNotContain("mvn ");
        assertThat(run("server").output()).contains("mvn ");
        environment.put("HOLDFAST_NO_BUILD", "1");
        assertThat(run("server").output()).doesNotContain("mvn ");
    }

    @Test
    void nothingIsRebuiltUnderARunningProgram() throws IOException {
        Process running = start("server --stay");
        try {
            assertThat(running.inputReader(UTF_8)
                            .lines()
                            .filter(line -> line.startsWith("java "))
                            .findFirst())
                    .isPresent();
            editSource();

            assertThat(run("agent").output())
                    .contains("the jars stay as they are", "java ")
                    .doesNotContain("mvn ");
        } finally {
            running.destroyForcibly();
        }
    }

    @Test
    void whatAFailedBuildLeftIsNotRun() throws IOException {
        environment.put("MVN_STATUS", "1");
        assertThat(run("server").status()).isEqualTo(2);

        environment.clear();
        assertThat(run("server").output()).contains("mvn ");
    }

    @Test
    void aMissingPackageIsNamedAndThenInstalled() throws IOException {
        Files.move(bin.resolve("kcat"), bin.resolve("kcat.away"));

        Result refused = run("up --no-install");
        assertThat(refused.status()).isEqualTo(2);
        assertThat(refused.output())
                .hasLineCount(1)
                .containsPattern("apt-get install -y --no-install-recommends .*kcat");

        assertThat(run("up").output())
                .containsSubsequence(
                        "installing ", "apt-get noninteractive", "update", "--no-install-recommends", "kcat");
    }
}

package system.launcher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import system.harness.FileTree;
import system.harness.LongRun;
import system.harness.Program;
import system.harness.Sandbox;

/** The package, away from the checkout: what it holds, how its programs refuse a wrong setting, and its doctor. */
class PackageIT {
    private static final Path CHECKOUT =
            Path.of(System.getProperty("holdfast.root")).toAbsolutePath().normalize();
    private static final Duration BUILD_OR_DEMO = Duration.ofMinutes(15);
    private static final boolean HAS_CSI =
            Files.exists(CHECKOUT.resolve("infra/kubernetes/target/quarkus-app/quarkus-run.jar"));
    private static final boolean ROOT = System.getProperty("user.name").equals("root");

    private static Sandbox sandbox;
    private static Path installed;
    private static int runs;

    @BeforeAll
    static void layOut() {
        sandbox = new Sandbox();
        List<Object> command = new ArrayList<>(List.of(
                CHECKOUT.resolve("scripts/package"),
                "--unpacked",
                "--output",
                sandbox.root().resolve("my opt")));
        if (!HAS_CSI) {
            command.add("--without-csi");
        }
        installed = Path.of(sandbox.run(command.toArray()).strip());
    }

    @AfterAll
    static void remove() {
        sandbox.close();
    }

    private static Program start(Map<String, String> environment, Object... command) {
        return sandbox.start(
                "run-" + ++runs, Stream.of(command).map(Object::toString).toList(), environment);
    }

    private static Program holdfast(Map<String, String> environment, String line) {
        return start(
                environment,
                Stream.concat(Stream.of(installed.resolve("bin/holdfast")), Stream.of(line.split(" ")))
                        .toArray());
    }

    private static String output(Program program, int status) {
        assertThat(program.awaitExit(BUILD_OR_DEMO)).as(program::output).isEqualTo(status);
        return program.output();
    }

    @Test
    void itRunsThroughALinkAndKeepsItsClassArchiveWithTheUser() throws IOException {
        Path link = Files.createSymbolicLink(sandbox.root().resolve("holdfast"), installed.resolve("bin/holdfast"));
        assertThat(sandbox.run(link, "version").strip().replace(' ', '-'))
                .isEqualTo(installed.getFileName().toString());
        assertThat(sandbox.root().resolve(".cache/holdfast"))
                .isDirectoryContaining(file ->
                        file.toString().endsWith(".jsa") && file.toFile().length() > 0);
        assertThat(installed.toFile().list())
                .contains("LICENSE", "README.md", "docs", "etc", "systemd", "monitoring")
                .noneMatch(name -> name.startsWith("."));
    }

    @Test
    void systemdAcceptsTheUnits() throws IOException {
        assumeTrue(Files.isExecutable(Path.of("/usr/bin/systemd-analyze")), "This needs systemd's programs.");
        Path units = Files.createDirectory(sandbox.root().resolve("units"));
        Path opt = Files.createSymbolicLink(sandbox.root().resolve("opt"), installed);
        List<Object> command =
                new ArrayList<>(List.of("systemd-analyze", "verify", "--man=no", "--recursive-errors=no"));
        for (String name : List.of("server", "agent", "storage")) {
            String unit = "holdfast-" + name + ".service";
            command.add(Files.writeString(
                    units.resolve(unit),
                    Files.readString(installed.resolve("systemd").resolve(unit))
                            .replace("/opt/holdfast", opt.toString())));
        }
        assertThat(sandbox.run(command.toArray())).doesNotContain("holdfast");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
    server --data-dir d --prot 1 |                        |                 | '--prot'
    server --data-dir d          | HOLDFAST_PORT=x        |                 | HOLDFAST_PORT
    server --data-dir d          | HOLDFAST_DATABSE_URL=x |                 | Did you mean HOLDFAST_DATABASE_URL?
    server --data-dir d          |                        | host = 10.9.9.9 | --host comes from wrong.conf, line 1
    agent --name a               | HOLDFAST_URL=nowhere   |                 | HOLDFAST_URL
    agent --name a               | HOLDFAST_ULR=x         |                 | Did you mean HOLDFAST_URL?
    agent --name a --server http://127.0.0.1 |            | capacity = much | --capacity comes from wrong.conf, line 1
    csi --only node              | HOLDFAST_TOKN=x        |                 | Did you mean HOLDFAST_TOKEN?
    csi --endpoint unix:///tmp/s |                        | node = a b      | --node comes from wrong.conf, line 1
    """)
    void aWrongSettingIsOneLineThatNamesIt(String line, String variable, String setting, String named)
            throws IOException {
        assumeTrue(HAS_CSI || !line.startsWith("csi"), "The driver is not built.");
        Files.writeString(sandbox.root().resolve("wrong.conf"), setting == null ? "" : setting);
        Map<String, String> environment =
                variable == null ? Map.of() : Map.of(variable.split("=", 2)[0], variable.split("=", 2)[1]);
        assertThat(output(holdfast(environment, line + " --config wrong.conf"), 2))
                .hasLineCount(1)
                .contains(named);
    }

    @Test
    @LongRun
    void theDoctorFailsOnWhatWouldStopAnAgentAndChangesNothing() throws IOException {
        Files.copy(installed.resolve("etc/agent.conf"), sandbox.root().resolve("agent.conf"));
        String line = "doctor --config agent.conf --nbd-port 0 --data-dir fresh";
        assertThat(output(holdfast(Map.of(), line), 0))
                .containsPattern("qemu +ok")
                .containsPattern("address +warning");

        Path broken = Files.createDirectory(sandbox.root().resolve("broken"));
        Files.createSymbolicLink(broken.resolve("qemu-storage-daemon"), Path.of("/bin/false"));
        Map<String, String> path = Map.of("PATH", broken + ":" + System.getenv("PATH"));
        assertThat(output(
                        holdfast(
                                path,
                                line + " --disk agent.conf --address 10.9.9.9 --server http://127.0.0.1:"
                                        + system.harness.Ports.free()),
                        1))
                .contains("See: qemu, disk, address, server.");
        assertThat(sandbox.root().resolve("fresh")).doesNotExist();
    }

    /** It packs the last commit, so it does not see changes that are not committed. */
    @Test
    @LongRun
    void builtFromACloneItRunsTheDemoAsRootAndAsAUserWhoCannotWriteToIt() throws IOException {
        assumeTrue(Files.exists(CHECKOUT.resolve(".git")), "This needs a git checkout.");
        Path clone = sandbox.root().resolve("clone");
        sandbox.run("git", "clone", "--quiet", "file://" + CHECKOUT, clone);
        Program packing = start(
                Map.of("HOLDFAST_NO_BUILD", "0", "HOME", System.getProperty("user.home")),
                clone.resolve("scripts/package"),
                "--output",
                "dist");
        output(packing, 0);
        FileTree.delete(clone);
        Path opt = Files.createDirectory(sandbox.root().resolve("unpacked"));
        String archive = packing.printed().strip();
        sandbox.run("tar", "-C", opt, "--strip-components=1", "-xf", archive);
        Path holdfast = opt.resolve("bin/holdfast");

        sandbox.run("chmod", "-R", "a-w", opt);
        try {
            output(start(Map.of(), holdfast, "demo", "--no-install"), 0);
            if (ROOT) {
                Path home = Files.createDirectory(sandbox.root().resolve("home"));
                sandbox.run("chown", "nobody", home);
                output(
                        start(
                                Map.of("HOME", home.toString(), "TMPDIR", home.toString()),
                                "setpriv",
                                "--reuid=nobody",
                                "--regid=nogroup",
                                "--clear-groups",
                                holdfast,
                                "demo",
                                "--no-install"),
                        0);
            }
            assertThat(sandbox.run("find", opt, "-newer", archive, "-type", "f"))
                    .isEmpty();
        } finally {
            sandbox.run("chmod", "-R", "u+w", opt);
        }
    }
}

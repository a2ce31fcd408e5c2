package system.harness;

import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import system.backups.Backups;

/**
 * Runs a small cluster once, and saves the classes that each program loaded where the launcher looks for them. The system
 * tests spend much of their time starting these programs. They work without the archives, and go on while this runs.
 */
public final class ArchiveClasses {
    private ArchiveClasses() {}

    public static void main(String... args) throws IOException {
        List<Path> archives = Stream.of("server", "agent", "engine", "worker", "cli")
                .map(ArchiveClasses::archiveOf)
                .toList();
        for (Path archive : archives) {
            Files.deleteIfExists(archive);
        }
        try (Cluster cluster = Cluster.ofNodes(1)
                .withKafka()
                .serverEnvironment(Map.of("HOLDFAST_JAVA_OPTS", recording("server")))
                .agentPrefix(node -> List.of(
                        "env",
                        "HOLDFAST_JAVA_OPTS=" + recording("agent"),
                        "HOLDFAST_BACKUP_JAVA_OPTS=" + recording("worker"),
                        Sandbox.ENGINE_OPTIONS + "=" + recording("engine")))
                .start()) {
            Volume volume = cluster.createVolume("data", Size.mebibytes(1), 1);
            Ledger.filled(volume.attach(cluster.node(1)), Size.mebibytes(1));
            volume.detach();
            Backups.add(cluster, "local", Backups.in(cluster.sandbox().root().resolve("backups")))
                    .take(volume, "first");
            volume.delete();
            cluster.server().awaitReady();
            cluster.sandbox()
                    .start(
                            "cli",
                            Sandbox.holdfast("node", "get", "node-1"),
                            Map.of(
                                    "HOLDFAST_URL",
                                    cluster.server().url().toString(),
                                    "HOLDFAST_TOKEN",
                                    cluster.server().token(),
                                    "HOLDFAST_JAVA_OPTS",
                                    recording("cli")))
                    .succeed();
            Pid agent = cluster.node(1).agent();
            List<Pid> workers = cluster.node(1).workers();
            agent.terminate();
            cluster.node(1).engine().orElseThrow().terminate();
            cluster.server().stop();
            agent.awaitEnd();
            workers.forEach(Pid::awaitEnd);
        }
        for (Path archive : archives) {
            Files.move(draftOf(archive), archive, StandardCopyOption.ATOMIC_MOVE);
        }
    }

    private static String recording(String program) {
        return "-XX:TieredStopAtLevel=1 -Xlog:cds*=off -XX:ArchiveClassesAtExit=" + draftOf(archiveOf(program));
    }

    private static Path archiveOf(String program) {
        return Path.of(
                        System.getProperty("holdfast.root"),
                        "infra",
                        Set.of("engine", "worker").contains(program) ? "agent" : program,
                        "target",
                        "holdfast-" + program + ".jsa")
                .toAbsolutePath();
    }

    private static Path draftOf(Path archive) {
        return Path.of(archive + ".draft");
    }
}

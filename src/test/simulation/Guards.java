package simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * Shows that the simulation can fail. Each guard is cut out of a scratch copy of its source, which is compiled and put
 * ahead of the real class in another JVM. The product has no switch for any of them.
 */
final class Guards {
    private static final int SEEDS = 2000;
    private static final Pattern VERDICT = Pattern.compile("Seed (\\d+) broke (.*)");
    private static final String VOLUME = "aggregates/src/main/java/dev/holdfast/aggregates/volume/";
    private static final String CLUSTER = "aggregates/src/main/java/dev/holdfast/aggregates/cluster/";
    private static final String FENCE = "infra/agent/src/main/java/dev/holdfast/agent/fence/";

    private static final String ENGINE = "infra/engine/src/main/java/dev/holdfast/engine/replication/";

    record Cut(String file, String text, String replacement) {}

    record Guard(String name, List<Cut> cuts) {
        Guard(String name, Cut... cuts) {
            this(name, List.of(cuts));
        }

        @Override
        public String toString() {
            return name;
        }
    }

    /** The first seed that broke a promise, and how. */
    record Noticed(int seed, String violation) {}

    static final List<Guard> ALL = List.of(
            new Guard(
                    "a new epoch voids a rebuild and its orders",
                    new Cut(
                            VOLUME + "attachment/ReconfigureRules.java",
                            "Conflicts.overtake(change, OperationKind.RECONFIGURE, id);",
                            ""),
                    new Cut(
                            VOLUME + "attachment/ReconfigureRules.java",
                            "open.order() instanceof Order.UploadBackup",
                            "open.order() instanceof Order.UploadBackup || open.order() instanceof Order.SpliceReplica")),
            new Guard(
                    "the agent's identity check",
                    new Cut(FENCE + "Fence.java", "!delivery.nodeId().equals(nodeId)", "false")),
            new Guard(
                    "the agent's epoch check",
                    new Cut(FENCE + "Fence.java", "order.epoch().isBefore(stored.epoch())", "false")),
            new Guard(
                    "the last-replica rule",
                    new Cut(
                            VOLUME + "repair/ReplicaRemovalRules.java",
                            "volume.replicas().inSync().size() == 1",
                            "false")),
            new Guard(
                    "tombstones",
                    new Cut(FENCE + "ReplicaRules.java", "next.deletedReplicas().contains(replica)", "false")),
            new Guard(
                    "slot release",
                    new Cut(
                            "sagas/src/main/java/dev/holdfast/sagas/flow/Release.java",
                            "!(event instanceof RebuildStarted)",
                            "event instanceof RebuildEvent.RebuildCompleted")),
            new Guard(
                    "the dirty mark",
                    new Cut(FENCE + "ReplicaRules.java", "order.attachmentId().equals(stamp.dirtyFor())", "false")),
            new Guard(
                    "resync after an unclean stop",
                    new Cut(VOLUME + "attachment/DetachRules.java", "if (!clean &&", "if (false &&")),
            new Guard(
                    "a new epoch voids a snapshot",
                    new Cut(
                            VOLUME + "attachment/ReconfigureRules.java",
                            "operation.is(OperationKind.SNAPSHOT) && !operation.isQueued()",
                            "false"),
                    new Cut(
                            VOLUME + "operation/Conflicts.java",
                            "!other.isQueued() || arriving",
                            "!other.reshapes() || arriving")),
            new Guard(
                    "a snapshot waits for a resync",
                    new Cut(VOLUME + "snapshot/QueueStep.java", "return alike &&", "return")),
            new Guard(
                    "a dropped replica is left behind",
                    new Cut(VOLUME + "state/ReplicaSet.java", "|| leavesOthersBehind(event)", "")),
            new Guard(
                    "the order of overlapping writes",
                    new Cut(ENGINE + "RangeLock.java", "start < other.end && other.start < end", "false")),
            new Guard(
                    "a write waits for every member",
                    new Cut(
                            ENGINE + "Broadcast.java",
                            "leg.result == Result.OK && member.isOpen()",
                            "leg.result == Result.OK || !member.isOpen()")),
            new Guard(
                    "a copy's target gets every write",
                    new Cut(
                            ENGINE + "Broadcast.java",
                            "request.changesData() ? group.writers() : group.members()",
                            "group.members()")),
            new Guard(
                    "a drop is stored before a write is acknowledged",
                    new Cut(ENGINE + "ReplicaGroup.java", "storedDrops == permit.count()", "true")),
            new Guard("a drop needs a majority", new Cut(ENGINE + "Permit.java", "count() <= seats", "count() <= 0")),
            new Guard("a permit's witnesses", new Cut(VOLUME + "state/Permit.java", "seats - seats / 2", "1")),
            new Guard(
                    "a sweep flushes",
                    new Cut(
                            ENGINE + "RecordKeeper.java",
                            "map.beginSweep(underWay);",
                            "map.beginSweep(List.of());\nmap.endSweep();")),
            new Guard(
                    "a map covers only some replicas",
                    new Cut(ENGINE + "RecordKeeper.java", "found -> found.isCoveredFrom(coversFrom)", "found -> true")),
            new Guard(
                    "a vote goes by the majority",
                    new Cut(ENGINE + "Ballots.java", "BinaryOperator.maxBy(STRENGTH)", "(first, later) -> first")),
            new Guard(
                    "a snapshot is read from a checked replica",
                    new Cut(VOLUME + "transfer/SnapshotCheckStep.java", "checks.isEmpty() ||", "true ||")),
            new Guard(
                    "an upload's digest",
                    new Cut(
                            "infra/host/src/main/java/dev/holdfast/host/hash/ChunkDigest.java",
                            "value().equals(expected)",
                            "true")),
            new Guard(
                    "a base is older than its snapshot",
                    new Cut(
                            VOLUME + "backup/BackupRules.java",
                            "older.contains(base.snapshotId())",
                            "ready.contains(base.snapshotId())")),
            new Guard(
                    "a standby cannot be attached",
                    new Cut(VOLUME + "attachment/AttachRules.java", "refuseIfStandby(volume);", "")),
            new Guard(
                    "a removal takes the vote",
                    new Cut(
                            CLUSTER + "membership/RemovalSteps.java",
                            "ring.record(ring.config().without(List.of(seat.ringId())));",
                            "ring.record(ring.config());")),
            new Guard(
                    "the uninstall's confirmation",
                    new Cut(
                            CLUSTER + "upgrade/UninstallRules.java",
                            "!offer.confirmationHash().equals(command.confirmationHash())",
                            "false")));

    private Guards() {}

    static boolean report(PrintStream out) throws IOException {
        boolean all = true;
        for (Guard guard : ALL) {
            Optional<Noticed> noticed = runWithout(guard);
            out.printf(
                    "%-42s %s%n",
                    guard,
                    noticed.map(found -> "seed " + found.seed() + ": " + found.violation())
                            .orElse("NOT NOTICED in " + SEEDS + " seeds"));
            all &= noticed.isPresent();
        }
        return all;
    }

    static Optional<Noticed> runWithout(Guard guard) throws IOException {
        Path scratch = Files.createTempDirectory("holdfast-guard");
        try {
            compile(guard, scratch);
            Process simulation = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:+UseSerialGC",
                            "-cp",
                            scratch + ":" + classPath(),
                            Simulate.class.getName(),
                            "--seeds",
                            Integer.toString(SEEDS))
                    .redirectErrorStream(true)
                    .start();
            Matcher verdict =
                    VERDICT.matcher(new String(simulation.getInputStream().readAllBytes(), UTF_8));
            return verdict.find()
                    ? Optional.of(new Noticed(Integer.parseInt(verdict.group(1)), verdict.group(2)))
                    : Optional.empty();
        } finally {
            try (Stream<Path> files = Files.walk(scratch)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    static void compile(Guard guard, Path scratch) throws IOException {
        List<String> arguments =
                new ArrayList<>(List.of("-proc:none", "-nowarn", "-d", scratch.toString(), "-cp", classPath()));
        for (Cut cut : guard.cuts()) {
            Path source = Path.of(System.getProperty("holdfast.root"), cut.file());
            Path copy = scratch.resolve(source.getFileName());
            String text = Files.readString(Files.exists(copy) ? copy : source);
            if (!text.contains(cut.text())) {
                throw new IllegalStateException(cut.file() + " no longer has: " + cut.text());
            }
            Files.writeString(copy, text.replace(cut.text(), cut.replacement()));
            arguments.add(copy.toString());
        }
        if (ToolProvider.getSystemJavaCompiler()
                        .run(null, null, null, arguments.stream().distinct().toArray(String[]::new))
                != 0) {
            throw new IllegalStateException("The source does not compile without " + guard);
        }
    }

    private static String classPath() {
        return System.getProperty("java.class.path");
    }
}

package chaos;

import dev.holdfast.commands.event.EngineEvent;
import dev.holdfast.commands.event.ReplicaEvent;
import dev.holdfast.commands.event.VolumeEvent;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.TypeNames;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Pid;
import system.harness.Volume;

/** One run: start a cluster and its writers, inject the faults, require everything to heal, and report. */
final class Run {
    /** Slow enough that rebuilds are in flight when the next fault comes. */
    private static final int REBUILD_MIB_PER_SECOND = 1;

    private static final int REPLENISH_AFTER_SECONDS = 2;

    record Shape(
            int nodes,
            int volumes,
            int dataMiB,
            Duration writePause,
            int overlap,
            boolean partitions,
            boolean powerCuts,
            boolean noFaults) {}

    private final Cluster cluster;
    private final Journal journal;
    private final Findings findings;
    private final Workload workload;
    private final ReplicaAudit audit;
    private final CopyAudit copies;
    private final BackupAudit backups;
    private final Claims claims = new Claims();
    private final Report report = new Report();

    private Run(Cluster cluster, Journal journal) {
        this.cluster = cluster;
        this.journal = journal;
        findings = new Findings(journal::say);
        workload = new Workload(findings);
        audit = new ReplicaAudit(cluster, findings);
        copies = new CopyAudit(cluster, audit, findings);
        backups = new BackupAudit(cluster, copies, findings);
    }

    static Findings perform(Shape shape, List<Schedule.Entry> schedule, Path launcher, Path logs, PrintStream out) {
        Journal journal = new Journal(out);
        Optional<Network> network = shape.partitions() ? Optional.of(new Network()) : Optional.empty();
        // Room for a failed replica of every volume beside its successor. The files are sparse.
        Size capacity = new Size(Workload.LARGEST.bytes() * shape.volumes() * 4);
        Cluster.Plan plan = Cluster.ofNodes(shape.powerCuts() ? 0 : shape.nodes())
                .withKafka()
                .launcher(launcher)
                .capacity(capacity);
        // Over the bridge the agents use plain HTTP, and ask for a target's secrets only with this flag.
        try (Cluster cluster =
                network.map(own -> own.carry(plan, "--nbd-tls=on")).orElse(plan).start()) {
            Run run = new Run(cluster, journal);
            Optional<PowerFaults> power = shape.powerCuts()
                    ? Optional.of(new PowerFaults(
                            cluster,
                            run.claims,
                            run.audit,
                            PowerFaults.addNodes(cluster, shape.nodes(), capacity.plus(capacity))))
                    : Optional.empty();
            run.findings.attempt("the run", () -> run.exercise(shape, schedule, network, power));
            run.conclude(new Evidence(logs)).forEach(out::println);
            return run.findings;
        } finally {
            network.ifPresent(Network::close);
        }
    }

    private void exercise(
            Shape shape, List<Schedule.Entry> schedule, Optional<Network> network, Optional<PowerFaults> power) {
        Lookout lookout = new Lookout(cluster);
        journal.say("Filling the volumes, in " + cluster.sandbox().root() + ".");
        cluster.set("rebuildMiBPerSecond", REBUILD_MIB_PER_SECOND);
        cluster.set("replenishAfterSeconds", REPLENISH_AFTER_SECONDS);
        cluster.set("minFreePercent", 0);
        workload.start(cluster, shape, lookout, audit);
        if (schedule.stream().anyMatch(fault -> fault.kind() == FaultKind.DETACH_DURING_REBUILD)) {
            // A failed replica may catch up instead, so only a removal makes sure that some rebuild runs to its end.
            Volume first = cluster.volume(workload.tenants().get(0).name().value());
            first.removeReplica(first.info().replicas().get(0).id());
        }
        Injector injector = new Injector(
                new ProcessFaults(cluster, claims, lookout),
                new VolumeFaults(cluster, lookout),
                new LayerFaults(cluster, workload.tenants(), audit, copies, backups),
                network.map(own -> new Partitions(cluster, claims, own)),
                power,
                journal,
                findings);
        Patrol patrol = new Patrol(cluster, claims, lookout, audit, findings);
        List<Pid> servers = replicaServers();
        try (patrol) {
            timed("faults lasted, s", () -> injector.inject(schedule, shape.overlap()));
            journal.say("The faults have stopped.");
            Aftermath aftermath = new Aftermath(cluster, workload, audit, copies, backups, findings, journal);
            timed("healing took, s", aftermath::awaitHealing);
            aftermath.check();
        } finally {
            if (shape.noFaults()) {
                requireNoFailure(servers);
            }
        }
    }

    private List<Pid> replicaServers() {
        return cluster.nodes().stream().map(Node::replicaServer).toList();
    }

    private void requireNoFailure(List<Pid> replicaServers) {
        replicaServers.stream()
                .filter(server -> !server.isAlive())
                .forEach(server -> findings.add(Findings.Check.CRASH, "the replica server " + server));
        History history = new History(cluster.api().events(null));
        Stream.of(
                        ReplicaEvent.ReplicaFailed.class,
                        ReplicaEvent.ResyncRequired.class,
                        EngineEvent.EngineCrashed.class,
                        VolumeEvent.VolumeFaulted.class)
                .flatMap(history::of)
                .forEach(failure -> findings.add(Findings.Check.NEEDLESS_FAILURE, failure.toString()));
    }

    private void timed(String title, Runnable phase) {
        long start = System.nanoTime();
        phase.run();
        report.figure(title, Duration.ofNanos(System.nanoTime() - start).toSeconds());
    }

    private List<String> conclude(Evidence evidence) {
        report.tally(
                "faults injected",
                journal.entries().stream().map(fault -> fault.kind().toString()));
        report.figure("faults begun in an outage", journal.begunDuring(FaultKind.CONTROL_PLANE_OUTAGE));
        report.add(workload.visits());
        report.figure("replicas checked", audit.replicasSeen());
        copies.addTo(report);
        backups.addTo(report);
        findings.attempt("reading the events", () -> {
            History history =
                    new History(Await.until("the events", () -> cluster.api().events(null), all -> true));
            evidence.writeJson("events.jsonl", history.events());
            evidence.writeJson("volumes.jsonl", cluster.api().volumes());
            report.add(history);
            report.tally(
                    "layer operations",
                    cluster.api().operations(null).stream()
                            .filter(operation -> LayerFaults.KINDS.contains(operation.kind()))
                            .map(operation ->
                                    TypeNames.spell(operation.kind()) + " " + TypeNames.spell(operation.state())));
            report.tally("client errors", workload.failures().stream().map(failure -> judge(failure, history).title));
        });
        report.add(findings);
        evidence.copyLogs(cluster.sandbox());
        evidence.write("faults.log", journal.lines());
        evidence.write("report.txt", report.lines());
        return report.lines();
    }

    private ErrorCause judge(Visit.Failure failure, History history) {
        ErrorCause cause = ErrorCause.of(failure, history, journal.entries());
        if (cause == ErrorCause.NOT_ALLOWED) {
            findings.add(Findings.Check.CLIENT_ERROR, failure.toString());
        }
        return cause;
    }
}

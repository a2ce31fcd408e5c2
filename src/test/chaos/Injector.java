package chaos;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import system.harness.Unchecked;

/** Works through a schedule, with several faults in force at a time. */
final class Injector {
    private static final Duration SEARCH_IN_OUTAGE = Duration.ofSeconds(3);

    private final ProcessFaults processes;
    private final VolumeFaults volumes;
    private final LayerFaults layers;
    private final Optional<Partitions> partitions;
    private final Optional<PowerFaults> power;
    private final Journal journal;
    private final Findings findings;

    Injector(
            ProcessFaults processes,
            VolumeFaults volumes,
            LayerFaults layers,
            Optional<Partitions> partitions,
            Optional<PowerFaults> power,
            Journal journal,
            Findings findings) {
        this.processes = processes;
        this.volumes = volumes;
        this.layers = layers;
        this.partitions = partitions;
        this.power = power;
        this.journal = journal;
        this.findings = findings;
    }

    /** Returns once every fault is over. The first finding ends the schedule, so that the logs end near its cause. */
    void inject(List<Schedule.Entry> schedule, int overlap) {
        Queue<Schedule.Entry> left = new ConcurrentLinkedQueue<>(schedule);
        List<Thread> lanes = IntStream.range(0, overlap)
                .mapToObj(lane -> Background.start("faults-" + lane, () -> work(left)))
                .toList();
        lanes.forEach(lane -> Unchecked.run(lane::join));
    }

    private void work(Queue<Schedule.Entry> left) {
        for (Schedule.Entry next = left.poll(); next != null && findings.isEmpty(); next = left.poll()) {
            Schedule.Entry fault = next;
            Attempt attempt = new Attempt(fault, new Random(fault.targetSeed()), journal);
            findings.attempt(fault.kind().toString(), () -> {
                Requests.until("a target", () -> !findings.isEmpty() || tryOnce(attempt), done -> done);
                Unchecked.run(
                        () -> Thread.sleep(left.isEmpty() ? 0 : fault.rest().toMillis()));
            });
        }
    }

    private boolean tryOnce(Attempt attempt) {
        return switch (attempt.fault().kind()) {
            case DETACH -> volumes.detach(attempt);
            case DETACH_DURING_REBUILD -> volumes.detachDuringRebuild(attempt);
            case EXPAND -> layers.expand(attempt);
            case SNAPSHOT -> layers.snapshot(attempt);
            case DELETE_SNAPSHOT -> layers.deleteSnapshot(attempt);
            case REVERT -> layers.revert(attempt);
            case CLONE -> layers.copy(attempt);
            case BACKUP -> layers.backUp(attempt);
            case KILL_AGENT -> processes.killAgent(attempt);
            case STOP_AGENT -> processes.stopAgent(attempt);
            case KILL_REPLICA_SERVER -> processes.killReplicaServer(attempt);
            case STOP_REPLICA_SERVER -> processes.stopReplicaServer(attempt);
            case KILL_ENGINE -> processes.killEngine(attempt);
            case STOP_ENGINE -> processes.stopEngine(attempt);
            case KILL_SERVER -> processes.killServer(attempt);
            case STOP_SERVER -> processes.stopServer(attempt);
            case KILL_POSTGRES -> processes.killPostgres(attempt);
            case STOP_POSTGRES -> processes.stopPostgres(attempt);
            case MOVE_OFF_STOPPED_AGENT -> volumes.moveOff(attempt, processes::stopAgent);
            case MOVE_OFF_CUT_NODE -> volumes.moveOff(attempt, partitions.orElseThrow()::cutOff);
            case CUT_OFF_NODE -> partitions.orElseThrow().cutOffNode(attempt);
            case CUT_FROM_SERVER -> partitions.orElseThrow().cutFromServer(attempt);
            case CUT_BETWEEN_NODES -> partitions.orElseThrow().cutBetweenNodes(attempt);
            case POWER_CUT -> power.orElseThrow().cutPower(attempt);
            case POWER_CUT_EVERYWHERE -> power.orElseThrow().cutPowerEverywhere(attempt);
            case ROT -> layers.rot(attempt);
            case FAIL_DISK -> power.orElseThrow().failDisk(attempt);
            case CONTROL_PLANE_OUTAGE ->
                processes.outage(attempt, () -> tryDuringOutage(attempt.fault().meanwhile()));
        };
    }

    /** A fault may find no target, because the faults that have claimed them may be waiting for the control plane. */
    private void tryDuringOutage(List<Schedule.Entry> candidates) {
        AtomicBoolean injected = new AtomicBoolean();
        for (Schedule.Entry fault : candidates) {
            Attempt attempt = new Attempt(fault, new Random(fault.targetSeed()), journal);
            Instant enough = Instant.now().plus(SEARCH_IN_OUTAGE);
            Requests.until(
                    "a target",
                    () -> {
                        injected.set(injected.get() || tryOnce(attempt));
                        return injected.get() || Instant.now().isAfter(enough);
                    },
                    done -> done);
        }
    }
}

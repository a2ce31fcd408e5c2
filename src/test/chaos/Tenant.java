package chaos;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.VolumeState;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import system.harness.Cluster;
import system.harness.Ledger;
import system.harness.Node;
import system.harness.Unchecked;
import system.harness.Volume;

/** Keeps one volume attached and written to. When an attachment ends, it attaches the volume on another node and carries on. */
final class Tenant {
    /** Enough to include a flush. */
    private static final int WRITES_THAT_SHOW_PROGRESS = 17;

    private static final Duration GLANCE = Duration.ofMillis(100);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final Cluster cluster;
    private final Volume volume;
    private final Ledger ledger;
    private final Lookout lookout;
    private final Findings findings;
    private final List<Visit> visits = new CopyOnWriteArrayList<>();
    private final List<Visit.Failure> failures = new CopyOnWriteArrayList<>();
    private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();
    private volatile boolean leaving;

    Tenant(Volume volume, Ledger ledger, Lookout lookout, Findings findings) {
        this.cluster = volume.cluster();
        this.volume = volume;
        this.ledger = ledger;
        this.lookout = lookout;
        this.findings = findings;
    }

    /** Returns once it has been asked to leave, has then made progress, and has flushed and read back everything. */
    void work(Duration writePause) {
        VolumeInfo attached = Requests.answered(volume.name().value(), volume::info);
        while (true) {
            Visit visit = new Visit(attached, ledger, writePause, findings);
            visits.add(visit);
            if (stay(visit, attached)) {
                visit.finish();
                if (visit.failure().isEmpty()) {
                    visit.reportWrongReads();
                    return;
                }
            }
            Optional<Visit.Failure> failure = visit.failure();
            visit.abandon();
            if (failure.isPresent()) {
                failures.add(failure.get());
                Requests.detach(cluster, volume.name(), attached.attachment().id());
            }
            attached = moveOn(attached);
        }
    }

    void leave() {
        leaving = true;
    }

    /** Has the errand run when the volume is next detached, while the ledger is not in use. It is attached again afterwards. */
    <T> CompletableFuture<T> betweenVisits(Supplier<T> errand) {
        return CompletableFuture.supplyAsync(errand, errands::add);
    }

    Ledger ledger() {
        return ledger;
    }

    VolumeName name() {
        return volume.name();
    }

    List<Visit> visits() {
        return List.copyOf(visits);
    }

    List<Visit.Failure> failures() {
        return List.copyOf(failures);
    }

    /** Returns whether the attachment lasted until it was time to leave. */
    private boolean stay(Visit visit, VolumeInfo attached) {
        long enough = Long.MAX_VALUE;
        while (visit.failure().isEmpty() && !lookout.hasEnded(attached)) {
            if (leaving) {
                enough = Math.min(enough, visit.writes() + WRITES_THAT_SHOW_PROGRESS);
            }
            if (visit.writes() >= enough) {
                return true;
            }
            visit.reportWrongReads();
            Unchecked.run(() -> Thread.sleep(GLANCE.toMillis()));
        }
        return false;
    }

    private VolumeInfo moveOn(VolumeInfo old) {
        VolumeInfo next = attachAgain(old);
        Background.start("fence-" + volume.name(), () -> FenceProbe.write(old, findings));
        ledger.attachmentEnded(endedCleanly(old.attachment().id()));
        return next;
    }

    /** It never gives up, since nothing is promised while faults go on. A faulted volume has to recover by itself. */
    private VolumeInfo attachAgain(VolumeInfo old) {
        while (true) {
            VolumeInfo now = lookout.since(old).orElse(old);
            if (now.state() == VolumeState.ATTACHED
                    && !now.attachment().id().equals(old.attachment().id())) {
                return now;
            }
            if (now.state() == VolumeState.DETACHED && now.health() != Health.FAULTED) {
                Optional.ofNullable(errands.poll()).ifPresent(Runnable::run);
                Node chosen = anyNodeBut(old.attachment().node());
                Requests.unlessRefused(() -> volume.beginAttach(chosen));
            }
            Unchecked.run(() -> Thread.sleep(RETRY.toMillis()));
        }
    }

    private Node anyNodeBut(NodeName last) {
        List<Node> others = cluster.nodes().stream()
                .filter(node -> !node.name().equals(last))
                .toList();
        return others.get(ThreadLocalRandom.current().nextInt(others.size()));
    }

    private boolean endedCleanly(AttachmentId attachment) {
        return Requests.answered("the events of " + volume.name(), () -> volume.events("volume.detached")).stream()
                .map(EventInfo::data)
                .anyMatch(data -> data.path("attachmentId").asText().equals(attachment.value())
                        && data.path("clean").asBoolean());
    }
}

package dev.holdfast.cli.demo;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.Progress;
import dev.holdfast.api.http.VolumeInfo;
import dev.holdfast.cli.events.EventText;
import dev.holdfast.cli.local.LocalCluster;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** The demo, top to bottom. Every change is made with the commands that it shows. */
final class Story {
    private static final String NAME = "demo";
    private static final Size SIZE = Size.mebibytes(128);

    private final Narrator narrator;
    private final Tools tools;
    private final Workspace workspace;
    private final Observer observer;
    private final Bytes bytes;
    private final History history;

    Story(Narrator narrator, Tools tools, Workspace workspace, LocalCluster cluster) {
        this.narrator = narrator;
        this.tools = tools;
        this.workspace = workspace;
        this.observer = new Observer(cluster.identity(), new VolumeName(NAME));
        this.bytes = new Bytes(narrator, tools, workspace);
        this.history = new History(
                narrator, tools, new VolumeName(NAME), cluster.ports().kafkaAddress());
    }

    void tell() throws IOException {
        tools.show("holdfast", "node", "list");
        fillVolume();
        rebuildUnderWriter();
        EventId detach = detachDuringRebuild();
        attachElsewhere();
        narrator.chapter("Read the same history from Kafka and from the API");
        history.check(detach);
    }

    private void fillVolume() throws IOException {
        narrator.chapter("Create a volume, attach it, and copy a file system onto it");
        tools.show("holdfast", "volume", "create", NAME, "--size", SIZE.toString(), "--replicas", "3");
        tools.show("holdfast", "volume", "attach", NAME, "--node", "node-1");
        narrator.check(observer.isHealthy(), "3 replicas are in sync, on 3 different nodes");
        bytes.copyFileSystemTo(observer.uri());
    }

    private void rebuildUnderWriter() throws IOException {
        narrator.chapter("Remove a replica while a client writes");
        narrator.say("The copy is slowed so that you can watch it. fio writes beyond the file system, and verifies.");
        tools.show("holdfast", "settings", "set", "rebuildMiBPerSecond=16");
        Size offset = Bytes.FILE_SYSTEM_SIZE;
        VerifyingWriter writer = new VerifyingWriter(tools, workspace, observer.uri(), offset, SIZE.minus(offset));
        narrator.check(makesProgress(writer), "the writer is writing and verifying");

        removeReplica();
        OperationId rebuild =
                narrator.await("a rebuild to start", observer::latestRebuild).id();
        narrator.check(watch(rebuild).state() == OperationState.SUCCEEDED, "the rebuild succeeded");
        narrator.checkSoon(observer::isHealthy, "the volume is healthy again");
        narrator.check(makesProgress(writer), "the same writer is still at work");
        boolean clean = writer.stop();
        narrator.check(
                clean,
                "it saw no error in " + writer.report().writes() + " writes and "
                        + writer.report().reads() + " verifying reads");

        bytes.remember(observer.uri());
        bytes.checkReplicasIdentical(observer.volume());
    }

    private EventId detachDuringRebuild() {
        narrator.chapter("Detach in the middle of a rebuild");
        tools.show("holdfast", "settings", "set", "rebuildMiBPerSecond=1");
        removeReplica();
        OperationInfo rebuild = narrator.await(
                "a rebuild to be copying", () -> observer.latestRebuild().filter(Story::isMidCopy));
        VolumeInfo.ReplicaInfo target = observer.volume().replicas().stream()
                .filter(replica -> replica.id().equals(rebuild.replicaId()))
                .findFirst()
                .orElseThrow(() -> Narrator.failed("the rebuild's target is not among the volume's replicas"));
        narrator.say("Rebuilding on " + target.node() + ": " + ProgressText.of(rebuild.progress()));
        narrator.check(
                holds(target, 1, SIZE) && !workspace.layers(target).isEmpty(),
                "the rebuild has a file, a slot and " + SIZE + " of space on " + target.node());

        narrator.say("Holdfast would repair even a detached volume, so new rebuilds are paused while we look.");
        tools.show("holdfast", "settings", "set", "rebuildsPerNode=0");
        tools.show("holdfast", "volume", "detach", NAME);
        EventId detach = checkCompensated(rebuild.id());
        narrator.checkSoon(() -> workspace.layers(target).isEmpty(), "its file is gone");
        narrator.checkSoon(() -> holds(target, 0, Size.ZERO), "its slot and its space are released");
        return detach;
    }

    private EventId checkCompensated(OperationId rebuild) {
        OperationInfo ended = narrator.await(
                "the rebuild to end",
                () -> Optional.of(observer.operation(rebuild)).filter(Story::hasEnded));
        tools.show("holdfast", "operation", "get", rebuild.value());
        narrator.check(ended.state() == OperationState.COMPENSATED, "the rebuild ended compensated");
        Optional<EventInfo> cause = Optional.ofNullable(ended.reason())
                .flatMap(reason -> observer.event(reason.eventId()))
                .filter(event -> EventText.name(event).equals("volume.detach-requested"));
        narrator.check(cause.isPresent(), "it names the volume.detach-requested event that overtook it");
        return cause.orElseThrow().id();
    }

    private void attachElsewhere() throws IOException {
        narrator.chapter("Attach on another node");
        tools.show("holdfast", "volume", "attach", NAME, "--node", "node-2");
        bytes.checkUnchanged(observer.uri());
        tools.show("holdfast", "settings", "set", "rebuildsPerNode=5", "rebuildMiBPerSecond=0");
        narrator.checkSoon(observer::isHealthy, "a fresh rebuild has made the volume healthy");
        tools.show("qemu-io", "-f", "raw", "-c", "flush", observer.uri());
        bytes.checkReplicasIdentical(observer.volume());
    }

    private boolean makesProgress(VerifyingWriter writer) {
        long verified = writer.report().reads();
        return narrator.await(
                "the writer to verify more blocks",
                () -> writer.isRunning()
                        ? Optional.of(true).filter(unused -> writer.report().reads() > verified)
                        : Optional.of(false));
    }

    private void removeReplica() {
        tools.show(
                "holdfast",
                "volume",
                "remove-replica",
                NAME,
                observer.volume().replicas().get(0).node().value());
    }

    /** Shows each new measurement until the rebuild ends. */
    private OperationInfo watch(OperationId rebuild) {
        Set<Size> shown = new HashSet<>();
        return narrator.await("the rebuild to end", () -> {
            OperationInfo operation = observer.operation(rebuild);
            Progress progress = operation.progress();
            if (progress != null && shown.add(progress.copiedBytes())) {
                narrator.say("  rebuilding: " + ProgressText.of(progress));
            }
            return Optional.of(operation).filter(Story::hasEnded);
        });
    }

    /** The demo has one volume, so whatever the target's node has reserved is the target's. */
    private boolean holds(VolumeInfo.ReplicaInfo target, int slots, Size space) {
        NodeInfo node = observer.node(target.node());
        return node.activeRebuilds() == slots && node.reservedBytes().equals(space);
    }

    private static boolean isMidCopy(OperationInfo rebuild) {
        Progress progress = rebuild.progress();
        return !hasEnded(rebuild)
                && progress != null
                && progress.copiedBytes().exceeds(Size.ZERO)
                && progress.totalBytes().exceeds(progress.copiedBytes());
    }

    private static boolean hasEnded(OperationInfo operation) {
        return operation.state() != OperationState.RUNNING;
    }
}

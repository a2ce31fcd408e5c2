package dev.holdfast.cli.demo;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.cli.events.EventText;
import dev.holdfast.cli.local.LocalCluster;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import java.io.IOException;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;

/** The demo, top to bottom. Every change is made with the commands that it shows. */
final class Scenario {
    private static final String NAME = "demo";
    private static final Size SIZE = Size.mebibytes(128);

    private final Narrator narrator;
    private final CommandRunner commands;
    private final Workspace workspace;
    private final DemoClient api;
    private final DataChecks data;
    private final KafkaCheck kafka;

    Scenario(Narrator narrator, CommandRunner commands, Workspace workspace, LocalCluster cluster) {
        this.narrator = narrator;
        this.commands = commands;
        this.workspace = workspace;
        this.api = new DemoClient(cluster.identity().client(), new VolumeName(NAME));
        this.data = new DataChecks(narrator, commands, workspace);
        this.kafka = new KafkaCheck(
                narrator, commands, new VolumeName(NAME), cluster.ports().kafkaAddress());
    }

    void run() throws IOException {
        commands.show("holdfast", "node", "list");
        fillVolume();
        rebuildUnderWriter();
        EventId detach = detachDuringRebuild();
        attachElsewhere();
        narrator.chapter("Read the same history from Kafka and from the API");
        kafka.check(detach);
    }

    private void fillVolume() throws IOException {
        narrator.chapter("Create a volume, attach it, and copy a file system onto it");
        commands.show("holdfast", "volume", "create", NAME, "--size", SIZE.toString(), "--replicas", "3");
        commands.show("holdfast", "volume", "attach", NAME, "--node", "node-1");
        narrator.check(api.isHealthy(), "3 replicas are in sync, on 3 different nodes");
        data.copyFileSystemTo(api.uri());
    }

    private void rebuildUnderWriter() throws IOException {
        narrator.chapter("Remove a replica while a client writes");
        narrator.say("The copy is slowed so that you can watch it. fio writes beyond the file system, and verifies.");
        commands.show("holdfast", "settings", "set", "rebuildMiBPerSecond=16");
        Size offset = DataChecks.FILE_SYSTEM_SIZE;
        VerifyingWriter writer = new VerifyingWriter(commands, workspace, api.uri(), offset, SIZE.minus(offset));
        narrator.check(makesProgress(writer), "the writer is writing and verifying");

        removeReplica();
        OperationId rebuild =
                narrator.await("a rebuild to start", api::latestRebuild).id();
        narrator.check(watch(rebuild).state() == OperationState.SUCCEEDED, "the rebuild succeeded");
        narrator.checkSoon(api::isHealthy, "the volume is healthy again");
        narrator.check(makesProgress(writer), "the same writer is still at work");
        boolean clean = writer.stop();
        narrator.check(
                clean,
                "it saw no error in " + writer.report().writes() + " writes and "
                        + writer.report().reads() + " verifying reads");

        data.remember(api.uri());
        data.checkReplicasIdentical(api.volume());
    }

    private EventId detachDuringRebuild() {
        narrator.chapter("Detach in the middle of a rebuild");
        commands.show("holdfast", "settings", "set", "rebuildMiBPerSecond=1");
        removeReplica();
        OperationInfo rebuild = narrator.await(
                "a rebuild to be copying", () -> api.latestRebuild().filter(Scenario::isMidCopy));
        VolumeInfo.ReplicaInfo target = api.volume().replicas().stream()
                .filter(replica -> replica.id().equals(rebuild.replicaId()))
                .findFirst()
                .orElseThrow(() -> Narrator.failed("the rebuild's target is not among the volume's replicas"));
        narrator.say("Rebuilding on " + target.node() + ": " + ProgressText.of(rebuild.progress()));
        narrator.check(
                holds(target, 1, SIZE) && !workspace.layers(target).isEmpty(),
                "the rebuild has a file, a slot and " + SIZE + " of space on " + target.node());

        narrator.say("Holdfast would repair even a detached volume, so new rebuilds are paused while we look.");
        commands.show("holdfast", "settings", "set", "rebuildsPerNode=0");
        commands.show("holdfast", "volume", "detach", NAME);
        EventId detach = checkCompensated(rebuild.id());
        narrator.checkSoon(() -> workspace.layers(target).isEmpty(), "its file is gone");
        narrator.checkSoon(() -> holds(target, 0, Size.ZERO), "its slot and its space are released");
        return detach;
    }

    private EventId checkCompensated(OperationId rebuild) {
        OperationInfo ended = narrator.await(
                "the rebuild to end", () -> Optional.of(api.operation(rebuild)).filter(Scenario::hasEnded));
        commands.show("holdfast", "operation", "get", rebuild.value());
        narrator.check(ended.state() == OperationState.COMPENSATED, "the rebuild ended compensated");
        Optional<EventInfo> cause = Optional.ofNullable(ended.reason())
                .flatMap(reason -> api.event(reason.eventId()))
                .filter(event -> EventText.name(event).equals("volume.detach-requested"));
        narrator.check(cause.isPresent(), "it names the volume.detach-requested event that overtook it");
        return cause.orElseThrow().id();
    }

    private void attachElsewhere() throws IOException {
        narrator.chapter("Attach on another node");
        commands.show("holdfast", "volume", "attach", NAME, "--node", "node-2");
        data.checkUnchanged(api.uri());
        commands.show("holdfast", "settings", "set", "rebuildsPerNode=5", "rebuildMiBPerSecond=0");
        narrator.checkSoon(api::isHealthy, "a fresh rebuild has made the volume healthy");
        commands.show("qemu-io", "-f", "raw", "-c", "flush", api.uri());
        data.checkReplicasIdentical(api.volume());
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
        NodeName node = api.volume().replicas().get(0).node();
        commands.show("holdfast", "volume", "remove-replica", NAME, node.value());
    }

    /** Shows each new measurement until the rebuild ends. */
    private OperationInfo watch(OperationId rebuild) {
        Set<Size> shown = new HashSet<>();
        return narrator.await("the rebuild to end", () -> {
            OperationInfo operation = api.operation(rebuild);
            Progress progress = operation.progress();
            if (progress != null && shown.add(progress.copiedBytes())) {
                narrator.say("  rebuilding: " + ProgressText.of(progress));
            }
            return Optional.of(operation).filter(Scenario::hasEnded);
        });
    }

    /** The demo has one volume, so whatever the target's node has reserved is the target's. */
    private boolean holds(VolumeInfo.ReplicaInfo target, int slots, Size space) {
        NodeInfo node = api.client().node(target.node());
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

package dev.holdfast.projections.audit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.holdfast.aggregates.volume.state.Reservations;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TimeSpan;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.volume.RepairsView;
import dev.holdfast.projections.volume.ReplicaView;
import dev.holdfast.projections.volume.VolumeView;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Says what something waits on, and what would free it. */
record Waits(Surroundings around, List<NodeView> nodes, Settings settings, Instant now) {
    Waits(Surroundings around, Instant now) {
        this(around, around.nodes(), around.cluster().settings(), now);
    }

    String of(OperationView operation) {
        OperationView.Header header = operation.header();
        Optional<Step> step = operation.steps().stream()
                .filter(each -> each.endedAt() == null)
                .map(OperationView.StepView::step)
                .findAny();
        String waits = "The " + Phrases.noun(header.kind()) + " (" + header.id() + ") waits on "
                + around.waitingOn(operation).orElse("its next step").replaceFirst("\\.$", "") + ". ";
        List<NodeView> away = away(
                operation.awaited().stream().map(OperationView.Awaited::node).toList());
        String remedy = away.isEmpty() ? remedy(step, operation) : bringBack(away);
        if (!away.isEmpty() && header.kind() == OperationKind.RECONFIGURE) {
            remedy += " So would moving or detaching the volume.";
        }
        boolean cancellable = (header.kind().isCancellableOnVolume()
                        || header.kind() == OperationKind.DRAIN
                        || header.kind() == OperationKind.START_MAINTENANCE)
                && operation.reason() == null;
        return waits + remedy + (cancellable ? " To give it up: holdfast operation cancel " + header.id() : "");
    }

    /** For a volume that needs a repair, and has none running. */
    List<String> ofRepair(VolumeView volume) {
        List<NodeName> holders = nodesOf(volume, ReplicaState.IN_SYNC);
        if (volume.health() == Health.FAULTED) {
            return List.of(ofFault(volume, holders));
        } else if (volume.holdsUpRepairs()) {
            return List.of("Its repair waits for the end of "
                    + Phrases.list(volume.repairs().busyWith()) + ".");
        }
        List<String> sentences = new ArrayList<>();
        around.plannerSays(volume.id())
                .ifPresent(words -> sentences.add("Its repair has not started. The planner says: " + words));
        if (settings.rebuildsPerNode() == 0) {
            sentences.add(
                    "Its repair waits because repairs are paused. To free it: holdfast settings set rebuildsPerNode="
                            + Settings.DEFAULTS.rebuildsPerNode());
        }
        VolumeView.AttachmentView attachment = volume.attachment();
        List<NodeView> needed =
                away(attachment == null ? holders : List.of(attachment.node().name()));
        if (!needed.isEmpty()) {
            sentences.add("Its repair needs "
                    + (attachment == null ? "every in-sync replica. " : "the node that it is attached to. ")
                    + bringBack(needed));
        }
        if (VolumeHistory.missing(volume) > 0) {
            sentences.addAll(ofRebuild(volume, holders));
        }
        RepairsView.Setback setback = volume.repairs().setback();
        if (setback != null) {
            sentences.add("The last repair came to nothing at " + TimeSpan.show(setback.at())
                    + Phrases.aside(TypeNames.spell(setback.code()))
                    + ", so the next starts by itself after a back-off.");
        }
        return sentences.isEmpty()
                ? List.of("Its repair starts by itself once the volume has rested and a node has a free slot.")
                : sentences;
    }

    private List<String> ofRebuild(VolumeView volume, List<NodeName> holders) {
        List<String> sentences = new ArrayList<>();
        for (ReplicaView replica : volume.replicas()) {
            NodeName node = replica.placement().node().name();
            Instant since = away(List.of(node)).stream()
                    .map(NodeView::awaySince)
                    .filter(replica.since()::isAfter)
                    .findAny()
                    .orElse(replica.since());
            Instant due = since.plusSeconds(settings.replenishAfterSeconds());
            boolean kept = isInMaintenance(replica.placement().node());
            if (replica.state() == ReplicaState.FAILED && (kept || due.isAfter(now))) {
                sentences.add("The failed replica on " + node + " is left "
                        + (kept
                                ? "while that node is in maintenance"
                                : "until " + TimeSpan.show(due) + " (replenishAfterSeconds)")
                        + ". To replace it now: holdfast volume remove-replica " + volume.name()
                        + " " + replica.id());
            }
        }
        List<NodeView> unreachable =
                nodes.stream().filter(node -> !node.reachable()).toList();
        if (unreachable.size() * 3 > nodes.size()) {
            sentences.add("Nothing is replaced while more than a third of the nodes are unreachable. "
                    + bringBack(unreachable));
        }
        if (nodes.stream().noneMatch(node -> !holders.contains(node.node().name()) && canTake(node, volume))) {
            sentences.add("Its rebuild waits for a node: no other is reachable and uncordoned, with its node tags and "
                    + Reservations.estimate(volume.spec(), volume.layout())
                    + " free. Adding such a node would free it, and a lower replica count would end the need.");
        }
        return sentences;
    }

    private boolean isInMaintenance(NodeRef node) {
        return around.cluster().state().keepsReplicasOf(node.id());
    }

    private boolean canTake(NodeView node, VolumeView volume) {
        return node.reachable()
                && !isInMaintenance(node.node())
                && !node.standing().cordoned()
                && volume.spec().tagsMissingFrom(node.description().tags()).isEmpty()
                && node.description().disks().stream()
                        .filter(disk -> disk.kind() == volume.spec().kind())
                        .anyMatch(disk -> !Reservations.estimate(volume.spec(), volume.layout())
                                .exceeds(disk.capacityBytes()
                                        .percent(settings.overProvisionPercent())
                                        .minus(node.reservedOn(disk.id()))));
    }

    private String ofFault(VolumeView volume, List<NodeName> holders) {
        List<NodeName> present =
                holders.stream().filter(name -> around.node(name).isPresent()).toList();
        String salvage = volume.replicas().stream()
                .filter(replica -> replica.state() == ReplicaState.FAILED)
                .max(Comparator.comparing(ReplicaView::since))
                .map(replica ->
                        " If the data is gone for good, this says what going on from an older replica would lose: holdfast volume salvage "
                                + volume.name() + " " + replica.id())
                .orElse("");
        return (present.isEmpty()
                        ? "No in-sync replica can come back, so it can only be salvaged or deleted."
                        : "It waits on the return of an in-sync replica. Bringing back "
                                + present.stream().map(NodeName::value).collect(joining(" or "))
                                + ", with its disk, would free it. For a node that is there, 'holdfast node get' says what is wrong with the replica's files.")
                + salvage;
    }

    private String remedy(Optional<Step> step, OperationView operation) {
        if (step.isEmpty()) {
            return "Holdfast takes that by itself.";
        }
        return switch (step.get()) {
            case COPY, RESYNC, FETCH_LAYERS ->
                "The end of the copy will free it."
                        + (settings.rebuildMiBPerSecond() == 0
                                ? ""
                                : " It is limited to " + settings.rebuildMiBPerSecond()
                                        + " MiB/s by rebuildMiBPerSecond.");
            case DRAIN, REPLACE_NODE ->
                "It is freed once the node's replicas are rebuilt elsewhere and no volume is attached there; 'holdfast why VOLUME' says what holds each.";
            case AWAIT_VOLUME ->
                "The end of the volume's other operations will free it. A snapshot also needs replicas that are alike, so a resync that is due comes first.";
            case SCRUB ->
                "It ends when every replica has been read. It pauses for the volume's other operations, and for a resync that is due.";
            case AWAIT_CLIENT -> "It ends when its client says that it is done, or stops renewing its lease.";
            case AWAIT_RESUME -> "Resuming the upgrade would free it.";
            case AWAIT_TURN -> "The end of the operation that is changing the voters will free it.";
            case AWAIT_HEALTH -> "It is freed once the node is reachable and every volume is healthy.";
            default ->
                operation.awaited().isEmpty()
                        ? "It goes on by itself once that has happened."
                        : "The answer will free it.";
        };
    }

    private static String bringBack(List<NodeView> away) {
        return away.stream()
                        .map(node -> node.node() + " has been unreachable since "
                                + TimeSpan.show(requireNonNull(node.awaySince())) + ". ")
                        .collect(joining())
                + "Starting " + (away.size() == 1 ? "its agent" : "their agents")
                + ", or mending the network, would free it.";
    }

    private List<NodeView> away(List<NodeName> names) {
        return nodes.stream()
                .filter(node -> !node.reachable() && names.contains(node.node().name()))
                .toList();
    }

    private static List<NodeName> nodesOf(VolumeView volume, ReplicaState state) {
        return volume.replicas().stream()
                .filter(replica -> replica.state() == state)
                .map(replica -> replica.placement().node().name())
                .toList();
    }
}

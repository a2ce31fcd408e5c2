package dev.holdfast.kubernetes.watch;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.NodePatch;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.kubernetes.csi.VolumeHandle;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Carries out what {@link NodeRules} decide. Each change names the member's ID, and says on the audit trail what asked for it. */
final class NodeSync {
    private static final String SEEN = "seen.";
    private static final String CORDONED = "cordoned.";
    private static final String ZONED = "zoned.";

    private final KubernetesClient kubernetes;
    private final HoldfastClient holdfast;
    private final Duration removeAfter;
    private final EventRecorder recorder;
    private final Map<NodeId, Long> missingSinceNanos = new HashMap<>();

    NodeSync(KubernetesClient kubernetes, HoldfastClient holdfast, Duration removeAfter, EventRecorder recorder) {
        this.kubernetes = kubernetes;
        this.holdfast = holdfast;
        this.removeAfter = removeAfter;
        this.recorder = recorder;
    }

    /** {@code volumes} were read before the Node is read afresh, so a failover cannot end an attachment made after the taint was lifted. */
    void reconcile(WatchState state, NodeInfo member, List<VolumeInfo> volumes, Optional<NodeFacts> cached) {
        if (member.state() == NodeState.JOINING) {
            return;
        }
        Map<VolumeHandle, AttachmentId> attached = attachedTo(member, volumes);
        Long missingSince = missingSinceNanos.get(member.id());
        boolean seen = state.get(SEEN + member.id()).isPresent();
        NodeRules.Member known = new NodeRules.Member(
                member.zone(),
                member.cordoned() || member.state() == NodeState.REMOVING,
                !attached.isEmpty(),
                seen,
                state.get(CORDONED + member.id()).isPresent(),
                state.get(ZONED + member.id()).isPresent(),
                missingSince != null && System.nanoTime() - missingSince >= removeAfter.toNanos());
        NodeRules.Decision decision = NodeRules.decide(
                known,
                cached,
                () -> Optional.ofNullable(kubernetes
                                .nodes()
                                .withName(member.name().value())
                                .get())
                        .map(NodeFacts::of));
        if (decision.node().isPresent()) {
            missingSinceNanos.remove(member.id());
        } else {
            missingSinceNanos.putIfAbsent(member.id(), System.nanoTime());
        }
        tryAll(decision.actions(), action -> {
            switch (action) {
                case REMEMBER -> state.set(SEEN + member.id(), member.name().value());
                case SET_ZONE -> setZone(state, member, decision.node().map(NodeFacts::zone));
                case CORDON -> cordon(state, member, decision.node());
                case UNCORDON -> uncordon(state, member);
                case FAIL_OVER -> tryAll(attached.entrySet(), each -> failOver(member, each.getKey(), each.getValue()));
                case ALERT -> alert(member, seen);
                case REMOVE -> remove(member);
            }
        });
    }

    /** Throws the first failure only at the end: a refused cordon, detach or Event must not hold up a failover. */
    static <T> void tryAll(Collection<T> items, Consumer<T> work) {
        List<RuntimeException> failures = new ArrayList<>();
        for (T item : items) {
            try {
                work.accept(item);
            } catch (RuntimeException e) {
                failures.add(e);
            }
        }
        if (!failures.isEmpty()) {
            throw failures.get(0);
        }
    }

    void forgetAllBut(WatchState state, List<NodeInfo> members) {
        Set<String> ids = members.stream().map(member -> member.id().value()).collect(Collectors.toSet());
        missingSinceNanos.keySet().removeIf(id -> !ids.contains(id.value()));
        state.all().forEach((key, name) -> {
            String id = key.substring(key.indexOf('.') + 1);
            if (key.startsWith(SEEN) && !ids.contains(id)) {
                recorder.onNode(
                        new NodeName(name),
                        EventContent.normal(
                                "MemberRemoved", name + " (" + id + ") is no longer a member of Holdfast."));
                state.set(CORDONED + id, null);
                state.set(ZONED + id, null);
                state.set(key, null);
            }
        });
    }

    /** Without a label, the agent's zone counts again. */
    private void setZone(WatchState state, NodeInfo member, Optional<Tag> zone) {
        state.set(ZONED + member.id(), member.name().value());
        NodePatch patch = new NodePatch(zone.map(Tag::value).orElse(""));
        holdfast.cluster().updateNode(member.name(), patch, because(member, "has a new zone label"));
        if (zone.isEmpty()) {
            state.set(ZONED + member.id(), null);
        }
    }

    /** The state is stored first, so that a crash in between leaves no cordon that nobody would lift. */
    private void cordon(WatchState state, NodeInfo member, Optional<NodeFacts> node) {
        state.set(CORDONED + member.id(), member.name().value());
        String fact = node.map(facts -> facts.outOfService() ? "is out of service" : "is cordoned")
                .orElse("was deleted");
        holdfast.cluster().cordon(member.name(), true, because(member, fact));
    }

    private void uncordon(WatchState state, NodeInfo member) {
        if (member.cordoned() && member.state() != NodeState.REMOVING) {
            holdfast.cluster().cordon(member.name(), false, because(member, "is schedulable again"));
        }
        state.set(CORDONED + member.id(), null);
    }

    private void failOver(NodeInfo member, VolumeHandle volume, AttachmentId attachment) {
        holdfast.detach(
                volume.name(),
                new DetachRequest(attachment),
                reason("is out of service").pinnedTo(volume.id()));
        recorder.warn(
                member.name(),
                "FailingOver",
                member.name() + " is out of service, so volume " + volume.name() + " is taken from it.");
    }

    private void alert(NodeInfo member, boolean seen) {
        String text = seen
                ? "The Node %s was deleted, but is still a member of Holdfast, with any vote that it has. It is removed once that loses no data."
                : "%1$s is a member of Holdfast, with any vote that it has, but has no Node. If it is gone for good, run: holdfast node remove %1$s";
        recorder.warn(member.name(), seen ? "NodeDeleted" : "MemberWithoutNode", text.formatted(member.name()));
    }

    /** It names no volume to lose, so the server refuses for as long as one would be lost, or the member has changed since it was read. */
    private void remove(NodeInfo member) {
        if (member.state() == NodeState.REMOVING) {
            return;
        }
        try {
            ChangeOptions options = reason("was deleted").pinnedTo(member.id(), member.revision());
            holdfast.cluster().remove(member.name(), false, List.of(), options);
        } catch (ProblemException e) {
            if (e.problem().is(RefusalCode.PRECONDITION_FAILED)) {
                return;
            }
            recorder.warn(member.name(), "RemovalBlocked", String.valueOf(e.getMessage()));
            if (e.problem().is(RefusalCode.LOSS_NOT_ACCEPTED)
                    && member.reachable()
                    && member.state() == NodeState.ACTIVE) {
                holdfast.cluster().drain(member.name(), because(member, "was deleted"));
            }
        }
    }

    private static Map<VolumeHandle, AttachmentId> attachedTo(NodeInfo member, List<VolumeInfo> volumes) {
        Map<VolumeHandle, AttachmentId> attached = new HashMap<>();
        for (VolumeInfo volume : volumes) {
            VolumeInfo.AttachmentInfo attachment = volume.attachment();
            if (attachment != null
                    && attachment.node().equals(member.name())
                    && volume.state() != VolumeState.DETACHING) {
                attached.put(new VolumeHandle(volume.name(), volume.id()), attachment.id());
            }
        }
        return attached;
    }

    private static ChangeOptions because(NodeInfo member, String fact) {
        return reason(fact).pinnedTo(member.id());
    }

    private static ChangeOptions reason(String fact) {
        return new ChangeOptions(Duration.ZERO, null, null, "The Kubernetes Node " + fact + ".");
    }
}

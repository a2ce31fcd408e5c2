package simulation;

import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.ring.Quorum;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.Version;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What a node is apart from its volumes: the release that it runs, and its corosync. */
final class ModelHost {
    static final Version FIRST = new Version("1.0.0");

    Version version = FIRST;

    /** What its keeper goes back to. */
    Version settled = FIRST;

    RingConfig file;
    RingConfig running;

    private final World world;
    private final ModelNode node;
    private final Set<OrderId> failedTrials = new HashSet<>();
    private OrderId trial;
    private long highestConfig;

    ModelHost(World world, ModelNode node) {
        this.world = world;
        this.node = node;
    }

    void agentEnded() {
        if (!version.equals(settled)) {
            failedTrials.add(trial);
            version = settled;
        }
    }

    /** Empty if there is no answer yet. With {@code trouble}, the order meets whatever can go wrong with it. */
    Optional<NodeOutcome> carryOut(OrderId id, NodeOrder order, boolean trouble) {
        world.note(node.ref, "does", order);
        if (trouble) {
            return Optional.of(new NodeOutcome.Failed("It is damaged."));
        }
        return order instanceof NodeOrder.OnRing ring
                ? Optional.of(onRing(ring))
                : onRelease(id, (NodeOrder.OnRelease) order);
    }

    NodeReport report(List<ModelNode> everyone) {
        RingReport.Running ring = null;
        if (running != null) {
            List<Integer> online = running.seats().stream()
                    .filter(seat -> everyone.stream()
                            .anyMatch(other -> seat.heldBy(other.ref.id())
                                    && other.host.running != null
                                    && (other.equals(node) || !(other.cutFromNodes || node.cutFromNodes))))
                    .map(RingSeat::ringId)
                    .toList();
            Quorum quorum = new Quorum(running.seats().size(), online.size());
            ring = new RingReport.Running(
                    configured(running), quorum.votes(), quorum.needed(), quorum.quorate(), online);
        }
        return new NodeReport(
                new RingReport(List.of(node.ref.name().value()), configured(file), null, ring, null),
                new NodeReport.Releases(
                        List.of(new NodeReport.Installed("next", Operators.after(version), null)), List.of()));
    }

    private static RingReport.Configured configured(RingConfig config) {
        return config == null ? null : new RingReport.Configured(config, config.twoNode());
    }

    private NodeOutcome onRing(NodeOrder.OnRing order) {
        if (order instanceof NodeOrder.CheckRing) {
            return new NodeOutcome.RingSeen(running != null, highestConfig);
        } else if (order.config().configVersion() < highestConfig) {
            return new NodeOutcome.Failed("It has a newer ring.");
        }
        highestConfig = order.config().configVersion();
        if (order instanceof NodeOrder.LeaveRing) {
            file = null;
            running = null;
        } else if (!(order instanceof NodeOrder.StandDown)) {
            file = order.config();
            running = order instanceof NodeOrder.WriteRing ? running : file;
        }
        return new NodeOutcome.Done();
    }

    private Optional<NodeOutcome> onRelease(OrderId id, NodeOrder.OnRelease order) {
        boolean there = order.version().equals(version);
        if (order instanceof NodeOrder.CheckRelease) {
            return Optional.of(new NodeOutcome.Done());
        } else if (order instanceof NodeOrder.SwitchRelease && there) {
            return Optional.of(new NodeOutcome.Switched(node.behind()));
        } else if (there) {
            node.closeOldReplicas();
            settled = version;
            return Optional.of(new NodeOutcome.Done());
        } else if (order instanceof NodeOrder.SettleRelease || failedTrials.contains(id)) {
            return Optional.of(new NodeOutcome.Failed("It has gone back to " + version + "."));
        }
        version = order.version();
        trial = id;
        return Optional.empty();
    }
}

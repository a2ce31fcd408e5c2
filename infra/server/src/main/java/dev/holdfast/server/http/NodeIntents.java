package dev.holdfast.server.http;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.http.DeparturePlan;
import dev.holdfast.api.http.Problem;
import dev.holdfast.api.http.VolumeBrief;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.NodeCommand;
import dev.holdfast.commands.NodeCommand.SetCordon;
import dev.holdfast.commands.NodeCommand.StartDrain;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.membership.Departure;
import dev.holdfast.server.agent.Reclaims;
import dev.holdfast.server.auth.Credentials;
import dev.holdfast.server.planning.SiteReader;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** From a request about a node's name to commands for its identity. The views may refuse here, but only an aggregate admits. */
@Singleton
final class NodeIntents {
    private final SiteReader sites;
    private final Ids ids;
    private final Reclaims reclaims;
    private final Credentials credentials;

    record Removal(
            boolean drain, List<VolumeId> lose, @Nullable NodeName successor) {}

    NodeIntents(SiteReader sites, Ids ids, Reclaims reclaims, Credentials credentials) {
        this.reclaims = reclaims;
        this.credentials = credentials;
        this.sites = sites;
        this.ids = ids;
    }

    Changes.Intent administer(
            Views current,
            NodeName name,
            ChangeHeaders headers,
            BiFunction<NodeId, Precondition, NodeCommand> command) {
        NodeId id = NodeResource.find(current, name).node().id();
        return Changes.Intent.send(command.apply(id, ETags.precondition(headers.ifMatch, id)));
    }

    Changes.Intent uncordon(Views current, NodeName name, ChangeHeaders headers) {
        refuseIfRemoving(current, NodeResource.find(current, name).node());
        return administer(current, name, headers, (id, precondition) -> new SetCordon(id, false, precondition));
    }

    Changes.Intent reclaim(Views current, NodeName name, String code, ChangeHeaders headers) {
        NodeRef node = NodeResource.find(current, name).node();
        refuseIfRemoving(current, node);
        Reclaims.Offer offer = reclaims.offerFor(node.id())
                .orElseThrow(() -> RefusalCode.CONFIRMATION_REQUIRED
                        .because(
                                "No agent waits to become " + node + ".",
                                "Start one with --name " + node + ", a join token and the node's old --disk.")
                        .exception());
        if (!code.equalsIgnoreCase(offer.code())) {
            throw RefusalCode.CONFIRMATION_REQUIRED
                    .because(
                            (code.isEmpty() ? "" : "That is not the waiting agent's code. ") + offer.describe(node)
                                    + " Confirming gives it the node's replicas, and shuts the old data directory out for good.",
                            "If that agent's log has the same code, run: " + offer.command(node))
                    .exception();
        }
        return new Changes.Intent.SendWith(
                new NodeCommand.ReclaimNode(node.id(), offer.address(), ETags.precondition(headers.ifMatch, node.id())),
                () -> credentials.replace(node, offer.credentialHash()));
    }

    Changes.Intent drain(Views current, NodeName name, ChangeHeaders headers) {
        ClusterState cluster = current.cluster().orElseThrow().state();
        cluster.works().stream().filter(cluster::switchesNodes).findFirst().ifPresent(work -> {
            throw work.busy().exception();
        });
        return administer(current, name, headers, StartDrain::new);
    }

    /** A member whose agent never called has no node of its own, and can be removed all the same. */
    Changes.Intent remove(Views current, NodeName name, Removal removal, ChangeHeaders headers) {
        ClusterSnapshot site = sites.withVolumes(current);
        Optional<OperationView> done = current.lastRemovalOf(name)
                .filter(last -> last.state() == OperationState.SUCCEEDED
                        && site.state().member(name).isEmpty());
        if (done.isPresent() && removal.successor() == null) {
            ETags.precondition(headers.ifMatch, new NodeId(done.get().header().targetId()));
            return new Changes.Intent.Repeat(done.get().header().id());
        }
        NodeRef node = member(site, name);
        Precondition precondition = ETags.precondition(headers.ifMatch, node.id());
        NodeRef successor = successor(site, node, removal.successor());
        boolean drain = drains(site, node, removal);
        if (site.state().removalOf(node.id()).isEmpty() || !drain) {
            new Departure(site, node)
                    .objections(drain, removal.lose(), successor).stream()
                            .findFirst()
                            .ifPresent(objection -> {
                                throw objection.exception();
                            });
        }
        return new Changes.Intent.Send(Departure.commands(
                site, precondition, new RemoveNode(node.id(), removal.lose(), drain, successor, site.up())));
    }

    DeparturePlan planDrain(Views current, NodeName name) {
        ClusterSnapshot site = sites.withVolumes(current);
        NodeRef node = member(site, name);
        return plan(new Departure(site, node), true, null, List.of());
    }

    DeparturePlan planRemoval(Views current, NodeName name, Removal removal) {
        ClusterSnapshot site = sites.withVolumes(current);
        Departure departure = new Departure(site, member(site, name));
        boolean drain = drains(site, departure.node(), removal);
        NodeRef successor = successor(site, departure.node(), removal.successor());
        return plan(departure, drain, successor, departure.objections(drain, removal.lose(), successor));
    }

    static void refuseIfRemoving(Views current, NodeRef node) {
        current.cluster().orElseThrow().state().removalOf(node.id()).ifPresent(removal -> {
            throw RefusalCode.NODE_LEAVING
                    .because(node + " is being removed.", "Use another node, or cancel " + removal.id() + ".")
                    .exception();
        });
    }

    static VolumeBrief brief(ClusterSnapshot.VolumeStatus volume) {
        return new VolumeBrief(volume.name(), volume.id(), volume.facts().spec().size());
    }

    /** Nothing can be copied off a dead node. */
    private static boolean drains(ClusterSnapshot site, NodeRef node, Removal removal) {
        return removal.drain() && !site.isGone(node);
    }

    private DeparturePlan plan(
            Departure departure, boolean drain, @Nullable NodeRef successor, List<Refusal> objections) {
        List<ClusterSnapshot.VolumeStatus> lost = drain ? List.of() : departure.lost();
        return new DeparturePlan(
                departure.node().name(),
                drain
                        ? departure.transfers(successor, ids).stream()
                                .map(transfer -> new DeparturePlan.ReplicaMove(
                                        transfer.volume().name(),
                                        transfer.volume().facts().spec().size(),
                                        Optional.ofNullable(transfer.to())
                                                .map(NodeRef::name)
                                                .orElse(null),
                                        transfer.obstacle()))
                                .toList()
                        : List.of(),
                departure.attached().stream()
                        .map(ClusterSnapshot.VolumeStatus::name)
                        .toList(),
                departure.holdings().stream()
                        .filter(volume -> !drain && !lost.contains(volume))
                        .map(ClusterSnapshot.VolumeStatus::name)
                        .toList(),
                lost.stream().map(NodeIntents::brief).toList(),
                objections.stream().map(Problem::of).toList());
    }

    private static NodeRef member(ClusterSnapshot site, NodeName name) {
        return site.state().member(name).orElseThrow(() -> NodeResource.notFound(name));
    }

    private static @Nullable NodeRef successor(ClusterSnapshot site, NodeRef node, @Nullable NodeName name) {
        if (name == null) {
            return null;
        }
        NodeRef successor = member(site, name);
        if (successor.equals(node)
                || site.status(successor)
                        .filter(status -> status.standing().cordoned())
                        .isPresent()) {
            throw RefusalCode.NODE_LEAVING
                    .because(
                            successor + " cannot take over from " + node + ".",
                            "Name another member, which is not cordoned.")
                    .exception();
        } else if (!site.isReachable(successor)) {
            throw RefusalCode.NODE_UNREACHABLE
                    .because(successor + " is unreachable.", "Start its agent first.")
                    .exception();
        }
        return successor;
    }
}

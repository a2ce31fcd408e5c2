package dev.holdfast.server.runtime.node;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.sagas.request.ReclaimOffer;
import dev.holdfast.server.peers.SharedHeartbeats;
import dev.holdfast.server.runtime.auth.Credentials;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/**
 * Agents that have lost their data directory, and offer the disks of a member. A stamp on a disk proves nothing, so such an
 * agent becomes that member only when an admin confirms the code that it prints. It asks again until then.
 */
@Singleton
public final class Reclaims {

    private static final Duration FORGOTTEN = Duration.ofSeconds(15);

    private record Heard(ReclaimOffer offer, long atNanos) {}

    private final ViewReader views;
    private final Credentials credentials;
    private final Liveness liveness;
    private final Map<NodeId, Heard> offers = new ConcurrentHashMap<>();
    private final BiConsumer<NodeId, ReclaimOffer> others;

    Reclaims(ViewReader views, Credentials credentials, Liveness liveness, SharedHeartbeats sharedHeartbeats) {
        this.views = views;
        this.credentials = credentials;
        this.liveness = liveness;
        this.others = sharedHeartbeats.on("reclaim", ReclaimOffer.class, this::hear);
    }

    public Optional<ReclaimOffer> offerFor(NodeId node) {
        return Optional.ofNullable(offers.get(node))
                .filter(heard -> System.nanoTime() - heard.atNanos() < FORGOTTEN.toNanos())
                .map(Heard::offer);
    }

    /** Returns once the offer has been confirmed, and otherwise refuses it, for the moment or for good. */
    public void offer(NodeRef node, String credential, String address) {
        ClusterState cluster = views.read(Views::cluster).orElseThrow().state();
        NodeRef member = cluster.member(node.id()).orElse(null);
        if (member == null) {
            throw RefusalCode.FORBIDDEN.exception(
                    node.id() + (cluster.removed().contains(node.id()) ? " has been removed" : " is no member")
                            + ", so its replicas count for nothing.",
                    "Use another disk, or empty this one.");
        } else if (!member.equals(node)) {
            throw RefusalCode.NAME_TAKEN.exception(
                    "It is a disk of " + member + ".",
                    "Use another disk, or start the agent with --name " + member + ".");
        }
        if (credentials.isOf(node, credential)) {
            offers.remove(node.id());
            return;
        }
        if (views.peek(now -> now.node(node.id())).filter(NodeView::reachable).isPresent()
                && liveness.awaitHeartbeat(node.id())) {
            throw RefusalCode.NAME_TAKEN.exception(
                    "The agent of " + node + " is running.", "Use another disk, or stop that agent first.");
        }
        ReclaimOffer offer = new ReclaimOffer(Credentials.hashOf(credential), address);
        hear(node.id(), offer);
        others.accept(node.id(), offer);
        throw RefusalCode.CONFIRMATION_REQUIRED.exception(
                "This agent has the disks of " + node + ", but not its data directory.",
                "To take its replicas back, run: " + offer.command(node));
    }

    private void hear(NodeId node, ReclaimOffer offer) {
        offers.put(node, new Heard(offer, System.nanoTime()));
    }
}

package dev.holdfast.server.runtime.keys;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Answer;
import dev.holdfast.api.agent.KeyProtocol.Ask;
import dev.holdfast.api.agent.KeyProtocol.ClientKey;
import dev.holdfast.api.agent.KeyProtocol.Report;
import dev.holdfast.api.agent.KeyProtocol.Stage;
import dev.holdfast.api.http.KeysInfo;
import dev.holdfast.api.http.KeysInfo.State;
import dev.holdfast.commands.event.RequestEvent;
import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.projections.operation.OperationView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.log.request.RequestLog;
import dev.holdfast.server.support.CallBatcher;
import dev.holdfast.server.support.Transactions;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Hands each node its keys for NBD, and rotates them. The nodes' requests drive a rotation, on whichever server they reach. A node
 * that has keys serves only by TLS, so the first ones are made only once every node has a link that is safe for fetching them.
 */
@Singleton
public final class NbdKeys {
    private static final Logger LOG = Logger.getLogger(NbdKeys.class);
    private static final Duration RECENT = Duration.ofSeconds(1);

    private record Loaded(KeySnapshot snapshot, Deadline expiry) {}

    private final KeyTables tables;
    private final ViewReader views;
    private final Transactions transactions;
    private final RequestLog log;
    private final RecoveryState recoveryState;
    private final CallBatcher<Boolean, KeySnapshot> loads = new CallBatcher<>(unused -> loadAndAdvance());
    private volatile @Nullable Loaded last;

    NbdKeys(
            KeyTables tables,
            ViewReader views,
            Transactions transactions,
            RequestLog log,
            RecoveryState recoveryState) {
        this.tables = tables;
        this.views = views;
        this.transactions = transactions;
        this.log = log;
        this.recoveryState = recoveryState;
    }

    /** A node that has nothing new to say or to learn is answered from memory. */
    public Answer answer(NodeId node, Ask ask) {
        Loaded recent = last;
        return answer(
                recent != null && !recent.expiry().passed() && isRoutine(recent.snapshot(), node, ask)
                        ? recent.snapshot()
                        : hear(node, ask),
                node,
                ask);
    }

    public KeysInfo status() {
        List<NodeView> nodes = views.read(Views::nodes);
        KeySnapshot snapshot = load();
        KeySecrets secrets = snapshot.secrets();
        return new KeysInfo(
                secrets.state(),
                secrets.current() == null
                        ? null
                        : Instant.ofEpochMilli(secrets.stage().generation()),
                secrets.finishedAt(),
                snapshot.awaited(nodes, now()),
                snapshot.behind(nodes, now()));
    }

    /** The new secret and its event are one transaction. */
    public void rotate(Actor by, @Nullable String note) {
        KeySecrets before = load().secrets();
        if (before.state() == State.NONE || before.state() == State.SHARED) {
            throw RefusalCode.CLUSTER_BUSY.exception(
                    before.state() == State.NONE
                            ? "The cluster has no keys yet."
                            : "The nodes still share the key of release 0.3.0, which is replaced once all run 0.4.0 and the upgrade is finalised.",
                    "'holdfast cluster keys' shows which nodes that waits for.");
        }
        transactions.executeInTransaction(() -> {
            if (before.state() == State.ROTATING
                    || !tables.replace(before, before.rotatedFrom(before.stage().generation(), now()))) {
                throw RefusalCode.CLUSTER_BUSY.exception(
                        "The keys are being rotated already.",
                        "Wait until 'holdfast cluster keys' shows that this has finished.");
            }
            log.append(by, null, new RequestEvent.KeyRotationStarted(note));
        });
        log.wake();
    }

    /** The key that the node has made for the client of that import or export. */
    public Optional<String> transferKey(NodeId node, OperationId operation) {
        return read().holder(node).stream()
                .flatMap(holder -> holder.transfers().stream())
                .filter(transfer -> transfer.operationId().equals(operation))
                .map(ClientKey::key)
                .findFirst();
    }

    public Optional<String> sharedKey() {
        return Optional.ofNullable(read().secrets().shared());
    }

    /** Whether some member serves by TLS. */
    public boolean inUse() {
        KeySnapshot snapshot = read();
        return snapshot.secrets().state() != State.NONE && snapshot.holders().anyMatch(KeyHolder::serves);
    }

    private static boolean isRoutine(KeySnapshot snapshot, NodeId node, Ask ask) {
        Report report = ask.report();
        boolean current =
                switch (snapshot.secrets().state()) {
                    case NONE -> false;
                    case SHARED -> report == null || report.digest() == null;
                    case ROTATING, CURRENT ->
                        report == null || snapshot.digest().equals(report.digest());
                };
        return (current || !ask.privateLink())
                && (report == null || !report.urgent())
                && snapshot.holder(node)
                        .filter(holderOf(snapshot, node, ask)::equals)
                        .isPresent();
    }

    /** What the node holds is taken up before the node is counted, or another's request could make first keys beside those. */
    private KeySnapshot hear(NodeId node, Ask ask) {
        KeySnapshot snapshot = load();
        if (snapshot.member(node).isEmpty()) {
            views.awaitHead();
            snapshot = load();
        }
        Optional<KeySecrets> restored = restoredFrom(snapshot.secrets(), ask);
        if (restored.isPresent()) {
            snapshot = replace(snapshot, restored.get());
        }
        KeyHolder holder = holderOf(snapshot, node, ask);
        if (snapshot.holder(node).filter(holder::equals).isEmpty()) {
            tables.store(
                    node,
                    holder,
                    snapshot.member(node)
                            .filter(member -> member.holder() != null
                                    && Objects.equals(member.holder().stage(), holder.stage()))
                            .map(KeySnapshot.Member::since)
                            .orElse(now()));
            snapshot = load();
        }
        if (ask.privateLink() && snapshot.secrets().state() == State.NONE) {
            List<NodeView> nodes = views.read(Views::nodes);
            if (snapshot.awaited(nodes, now()).isEmpty()) {
                boolean shared = snapshot.needsSharedKey(cluster().latestUpgrade(), nodes);
                return replace(snapshot, shared ? KeySecrets.sharing(null) : KeySecrets.first(now()));
            }
        }
        return snapshot;
    }

    /**
     * A node with keys that are newer than the server's shows that the database was lost or restored. Their secret is gone, so they are
     * rotated away. The shared key is simply taken back.
     */
    private static Optional<KeySecrets> restoredFrom(KeySecrets secrets, Ask ask) {
        Stage stage = ask.report() == null ? null : ask.report().stage();
        if (stage != null
                && stage.generation() > secrets.stage().generation()
                && (secrets.current() == null || stage.generation() < now().toEpochMilli())) {
            return Optional.of(secrets.rotatedFrom(stage.generationInUse(), now()));
        }
        return Optional.ofNullable(ask.held())
                .filter(unused -> secrets.state() == State.NONE)
                .map(KeySecrets::sharing);
    }

    /** Addresses are noted only while an endpoint may be made that names no node. Each change sends keys to every node. */
    private static KeyHolder holderOf(KeySnapshot snapshot, NodeId node, Ask ask) {
        return KeyHolder.of(
                ask,
                ask.report() != null && snapshot.secrets().state() == State.SHARED
                        ? ask.report().addresses()
                        : snapshot.member(node)
                                .map(KeySnapshot.Member::addresses)
                                .orElse(List.of()));
    }

    private Answer answer(KeySnapshot snapshot, NodeId node, Ask ask) {
        KeySecrets secrets = snapshot.secrets();
        KeySnapshot.Member member = snapshot.member(node).orElse(null);
        Report report = ask.report();
        if (member == null) {
            return Answer.waitingFor("This node is no member of the cluster.");
        } else if (!ask.privateLink()) {
            return Answer.waitingFor("This agent has to reach the server by https first.");
        } else if (secrets.state() == State.NONE) {
            return Answer.waitingFor(snapshot.awaited(views.peek(Views::nodes), now()).stream()
                    .map(NodeName::value)
                    .collect(Collectors.joining(", ", "These have to reach the server by https first: ", ".")));
        } else if (secrets.state() == State.SHARED) {
            return new Answer(secrets.shared(), null, null, null);
        } else if (report == null) {
            return Answer.waitingFor("Each pair of nodes has its own keys, which takes an agent of 0.4.0 or later.");
        }
        List<OperationId> ended = report.transfers().stream()
                .map(ClientKey::operationId)
                .filter(id -> views.peek(current -> current.operation(id))
                        .map(OperationView::hasEnded)
                        .orElse(true))
                .toList();
        return new Answer(
                null,
                null,
                snapshot.digest().equals(report.digest()) ? null : snapshot.keysOf(member),
                ended.isEmpty() ? null : ended);
    }

    private KeySnapshot replace(KeySnapshot snapshot, KeySecrets next) {
        tables.replace(snapshot.secrets(), next);
        return load();
    }

    /** For callers that may be in a transaction, whose reads must not be shared. */
    private KeySnapshot read() {
        return tables.read(cluster().members());
    }

    private KeySnapshot load() {
        return loads.get(true);
    }

    private KeySnapshot loadAndAdvance() {
        ClusterState cluster = cluster();
        KeySnapshot snapshot = tables.read(cluster.members());
        KeySecrets next = recoveryState.isHeld() ? null : next(snapshot, cluster);
        if (next != null) {
            if (tables.replace(snapshot.secrets(), next) && next.state() == State.CURRENT) {
                LOG.info("The keys for NBD have been rotated.");
            }
            snapshot = tables.read(cluster.members());
        }
        last = new Loaded(snapshot, Deadline.in(RECENT));
        return snapshot;
    }

    private @Nullable KeySecrets next(KeySnapshot snapshot, ClusterState cluster) {
        KeySecrets secrets = snapshot.secrets();
        return switch (secrets.state()) {
            case SHARED ->
                snapshot.needsSharedKey(cluster.latestUpgrade(), views.peek(Views::nodes))
                        ? null
                        : secrets.rotatedFrom(KeyProtocol.SHARED, now());
            case ROTATING ->
                snapshot.awaited(views.peek(Views::nodes), now()).isEmpty() ? secrets.advanced(now()) : null;
            case NONE, CURRENT -> null;
        };
    }

    /** Not from memory: another server may have handed out an order that names a member whom this one has yet to hear of. */
    private ClusterState cluster() {
        return views.peek(Views::cluster).map(ClusterSummary::state).orElse(ClusterState.EMPTY);
    }

    private static Instant now() {
        return Instant.now().truncatedTo(ChronoUnit.MILLIS);
    }
}

package dev.holdfast.agent.recovery;

import dev.holdfast.agent.link.JoinTokenSource;
import dev.holdfast.agent.link.ServerLink;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.agent.RecoveryProtocol.Notes;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.Holding;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TokenFingerprint;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the node's recovery records, and takes its part in a recovery. It runs beside the hello and the orders, which a server
 * that waits for a recovery refuses.
 */
public final class RecoveryLink {
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final Duration AT_EASE = Duration.ofMillis(1750);
    private static final int VOLUMES_PER_PART = 50;

    private final ServerLink link;
    private final JoinTokenSource joinToken;
    private final RecoveryScanner scanner;
    private final LastEvent lastEvent;
    private final IOSupplier<AgentProtocol.Hello> introduction;
    private final Runnable dropOrders;
    private RecoveryProtocol.Ask asked = new RecoveryProtocol.Ask(null, 0, 0);
    private @Nullable String surveyed;

    /** {@code introduction} is what the agent would say of itself now. */
    public RecoveryLink(
            ServerLink link,
            JoinTokenSource joinToken,
            RecoveryScanner scanner,
            LastEvent lastEvent,
            IOSupplier<AgentProtocol.Hello> introduction,
            Runnable dropOrders) {
        this.link = link;
        this.joinToken = joinToken;
        this.scanner = scanner;
        this.lastEvent = lastEvent;
        this.introduction = introduction;
        this.dropOrders = dropOrders;
    }

    /** The first exchange comes before the hello, which ends the agent if the server does not know its credential. */
    public void start() {
        try {
            exchange();
        } catch (IOException | RuntimeException e) {
            // It is tried again at once, and logged then.
        }
        Threads.repeat("recovery records", PAUSE, () -> {
            if (exchange()) {
                Threads.pause(AT_EASE);
            }
        });
    }

    /** For an order about the node, which carries no recovery record: the cluster's record on disk is then no older than the order. */
    public void catchUp() throws IOException {
        if (!exchange()) {
            throw new IOException("A recovery is pending.");
        }
    }

    /** Returns whether all is as usual. */
    private synchronized boolean exchange() throws IOException {
        AgentProtocol.LogMark mark = lastEvent.get();
        List<TokenFingerprint> revoked = asked.position() > 0
                ? null
                : scanner.records()
                        .clusterRecord()
                        .map(ClusterRecoveryRecord::revokedTokens)
                        .orElse(null);
        Notes answer;
        try {
            answer = link.client().notes(new RecoveryProtocol.Ask(mark, asked.generation(), asked.position(), revoked));
        } catch (ProblemException e) {
            e.rethrowUnless(RefusalCode.RECOVERY_PENDING, RefusalCode.UNAUTHENTICATED);
            link.comeBack(scanner.cluster(), joinToken, introduction.get().version());
            return false;
        }
        if (answer.halted()) {
            dropOrders.run();
        }
        take(answer, mark);
        String round = answer.surveyRound();
        if (round != null && !round.equals(surveyed)) {
            survey(round);
            surveyed = round;
        }
        return !answer.halted() && round == null;
    }

    private void take(Notes answer, AgentProtocol.@Nullable LogMark sent) throws IOException {
        AgentProtocol.LogMark resume = answer.resumeFrom();
        if (resume != null) {
            lastEvent.replace(sent, resume);
            Log.info("A recovery has adopted this node's disks, in generation " + answer.generation() + ".");
        }
        ClusterRecoveryRecord cluster = answer.roster();
        if (cluster != null) {
            scanner.records().keep(cluster);
        }
        for (VolumeRecoveryRecord record : answer.volumes()) {
            scanner.records().keep(record);
        }
        asked = new RecoveryProtocol.Ask(null, answer.generation(), answer.position());
    }

    /** The mark is read first, so that anything that is acted on meanwhile is past it, and is noticed. */
    private void survey(String round) throws IOException {
        AgentProtocol.LogMark mark = lastEvent.get();
        AgentProtocol.Hello hello = introduction.get();
        ClusterRecoveryRecord cluster = scanner.records().clusterRecord().orElse(null);
        List<Holding> all = scanner.holdings();
        int offset = 0;
        do {
            int end = Math.min(all.size(), offset + VOLUMES_PER_PART);
            link.client()
                    .survey(new RecoveryProtocol.Survey(
                            round, hello, mark, cluster, offset, all.size(), all.subList(offset, end)));
            offset = end;
        } while (offset < all.size());
    }
}

package dev.holdfast.agent.recovery;

import dev.holdfast.agent.link.JoinTokenSource;
import dev.holdfast.agent.link.ServerLink;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.RecoveryProtocol;
import dev.holdfast.api.agent.RecoveryProtocol.Holding;
import dev.holdfast.api.agent.RecoveryProtocol.Notes;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.recovery.ClusterRecoveryRecord;
import dev.holdfast.commands.recovery.VolumeRecoveryRecord;
import dev.holdfast.commands.refusal.RefusalCode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the node's notes, and takes its part in a recovery. It runs beside the hello and the orders, which a server
 * that waits for a recovery refuses.
 */
public final class NoteLink {
    private static final Duration PAUSE = Duration.ofMillis(250);
    private static final Duration AT_EASE = Duration.ofMillis(1750);
    private static final int VOLUMES_PER_PART = 50;

    /** What the agent would say of itself now. */
    public interface Introduction {
        AgentProtocol.Hello get() throws IOException;
    }

    private final ServerLink link;
    private final JoinTokenSource joinToken;
    private final Surveyor surveyor;
    private final LastEvent lastEvent;
    private final Introduction introduction;
    private final Runnable dropOrders;
    private RecoveryProtocol.Ask asked = new RecoveryProtocol.Ask(null, 0, 0);
    private @Nullable String surveyed;

    public NoteLink(
            ServerLink link,
            JoinTokenSource joinToken,
            Surveyor surveyor,
            LastEvent lastEvent,
            Introduction introduction,
            Runnable dropOrders) {
        this.link = link;
        this.joinToken = joinToken;
        this.surveyor = surveyor;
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
        Threads.repeat("notes", PAUSE, () -> {
            if (exchange()) {
                Threads.pause(AT_EASE);
            }
        });
    }

    /** For an order about the node, which carries no note: the roster on disk is then no older than the order. */
    public void catchUp() throws IOException {
        if (!exchange()) {
            throw new IOException("A recovery is pending.");
        }
    }

    /** Returns whether all is as usual. */
    private synchronized boolean exchange() throws IOException {
        AgentProtocol.LogMark mark = lastEvent.get();
        Notes notes;
        try {
            notes = link.client().notes(new RecoveryProtocol.Ask(mark, asked.generation(), asked.position()));
        } catch (ProblemException e) {
            if (!e.problem().is(RefusalCode.RECOVERY_PENDING) && !e.problem().is(RefusalCode.UNAUTHENTICATED)) {
                throw e;
            }
            link.comeBack(surveyor.cluster(), joinToken, introduction.get().version());
            return false;
        }
        if (notes.halted()) {
            dropOrders.run();
        }
        take(notes, mark);
        String round = notes.surveyRound();
        if (round != null && !round.equals(surveyed)) {
            survey(round);
            surveyed = round;
        }
        return !notes.halted() && round == null;
    }

    private void take(Notes notes, AgentProtocol.@Nullable LogMark sent) throws IOException {
        AgentProtocol.LogMark resume = notes.resumeFrom();
        if (resume != null) {
            lastEvent.replace(sent, resume);
            Log.info("A recovery has adopted this node's disks, in generation " + notes.generation() + ".");
        }
        ClusterRecoveryRecord roster = notes.roster();
        if (roster != null) {
            surveyor.notebook().keep(roster);
        }
        for (VolumeRecoveryRecord note : notes.volumes()) {
            surveyor.notebook().keep(note);
        }
        asked = new RecoveryProtocol.Ask(null, notes.generation(), notes.position());
    }

    /** The mark is read first, so that anything that is acted on meanwhile is past it, and is noticed. */
    private void survey(String round) throws IOException {
        AgentProtocol.LogMark mark = lastEvent.get();
        AgentProtocol.Hello hello = introduction.get();
        ClusterRecoveryRecord roster = surveyor.notebook().roster().orElse(null);
        List<Holding> all = surveyor.holdings();
        int offset = 0;
        do {
            int end = Math.min(all.size(), offset + VOLUMES_PER_PART);
            link.client()
                    .survey(new RecoveryProtocol.Survey(
                            round, hello, mark, roster, offset, all.size(), all.subList(offset, end)));
            offset = end;
        } while (offset < all.size());
    }
}

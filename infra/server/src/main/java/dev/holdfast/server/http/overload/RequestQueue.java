package dev.holdfast.server.http.overload;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Lets a few requests work at once, a bounded number wait their turn, and a bounded number stay open without working. */
public final class RequestQueue {
    /** A request's place. It is told once that its turn has come. */
    final class Ticket {
        private final Runnable admitted;
        private volatile Stage stage = Stage.QUEUED;

        private Ticket(Runnable admitted) {
            this.admitted = admitted;
        }

        /** It goes on, but only waits, and so needs no thread. */
        void stepAside() {
            move(this, Stage.WORKING, Stage.ASIDE);
            move(this, Stage.ABANDONED, Stage.GONE);
        }

        /** Its client has gone. If it is working, it keeps its place until it has finished, since it still has its thread. */
        void abandon() {
            giveUp();
            move(this, Stage.WORKING, Stage.ABANDONED);
            move(this, Stage.ASIDE, Stage.GONE);
        }

        /** False if its turn has come meanwhile. */
        boolean giveUp() {
            return move(this, Stage.QUEUED, Stage.GONE);
        }

        boolean isGone() {
            return stage == Stage.GONE;
        }

        void end() {
            for (Stage from : List.of(Stage.QUEUED, Stage.WORKING, Stage.ABANDONED, Stage.ASIDE)) {
                move(this, from, Stage.GONE);
            }
        }
    }

    private enum Stage {
        QUEUED,
        WORKING,
        ABANDONED,
        ASIDE,
        GONE
    }

    public record Load(int working, int queued, int open, long refused) {}

    private final int mostWorking;
    private final int mostQueued;
    private final int mostOpen;
    private final Set<Ticket> waiting = new LinkedHashSet<>();
    private int working;
    private int open;
    private long refused;

    RequestQueue(int mostWorking, int mostQueued, int mostOpen) {
        this.mostWorking = mostWorking;
        this.mostQueued = mostQueued;
        this.mostOpen = mostOpen;
    }

    /** Empty if there is no room. {@code admitted} is run under the queue's lock, so it must only hand over to another thread. */
    synchronized Optional<Ticket> enter(Runnable admitted) {
        if (open >= mostOpen || waiting.size() >= mostQueued) {
            return Optional.empty();
        }
        Ticket ticket = new Ticket(admitted);
        open++;
        waiting.add(ticket);
        advance();
        return Optional.of(ticket);
    }

    synchronized void countRefusal() {
        refused++;
    }

    synchronized Load load() {
        return new Load(working, waiting.size(), open, refused);
    }

    private synchronized boolean move(Ticket ticket, Stage from, Stage to) {
        if (ticket.stage != from) {
            return false;
        }
        ticket.stage = to;
        waiting.remove(ticket);
        working -= (from == Stage.WORKING || from == Stage.ABANDONED) && to != Stage.ABANDONED ? 1 : 0;
        open -= to == Stage.GONE ? 1 : 0;
        advance();
        return true;
    }

    private void advance() {
        while (working < mostWorking && !waiting.isEmpty()) {
            Ticket next = waiting.iterator().next();
            waiting.remove(next);
            next.stage = Stage.WORKING;
            working++;
            next.admitted.run();
        }
    }
}

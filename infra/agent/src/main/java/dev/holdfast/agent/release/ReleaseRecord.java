package dev.holdfast.agent.release;

import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.id.OrderId;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Which release a node runs, as it is on disk. A directory that is absent stands for the supervisor's own agent, with the
 * storage daemon on the PATH.
 *
 * @param current what runs unless there is a trial, and what a failed trial goes back to
 * @param failure how the last trial ended, if it failed
 */
record ReleaseRecord(
        @Nullable String current,
        @Nullable Trial trial,
        @Nullable Failure failure) {
    enum Phase {
        /** The old agent has ended, or is about to. */
        REQUESTED,
        /** The supervisor has run it. It gets no second try. */
        STARTING,
        /** The control plane has accepted the new agent. */
        STARTED
    }

    record Trial(@Nullable String directory, OrderId orderId, Phase phase) {}

    /** It belongs to one order, so a later attempt at the same release starts afresh. */
    record Failure(OrderId orderId, String detail) {}

    static ReleaseRecord read(Path dataDirectory) throws IOException {
        try {
            return StateFile.read(fileIn(dataDirectory), ReleaseRecord.class)
                    .orElse(new ReleaseRecord(null, null, null));
        } catch (StateFile.DamagedException e) {
            throw new UnusableException(
                    Log.describe(e) + " Delete it, and start the agent of the release that this node should run.", e);
        }
    }

    ReleaseRecord write(Path dataDirectory) throws IOException {
        StateFile.write(fileIn(dataDirectory), this);
        return this;
    }

    boolean trialIs(Phase phase) {
        return trial != null && trial.phase() == phase;
    }

    ReleaseRecord with(Phase phase) {
        Trial running = requireNonNull(trial);
        return new ReleaseRecord(current, new Trial(running.directory(), running.orderId(), phase), null);
    }

    ReleaseRecord failed(String detail) {
        return new ReleaseRecord(
                current, null, new Failure(requireNonNull(trial).orderId(), detail));
    }

    static Path fileIn(Path dataDirectory) {
        return dataDirectory.resolve("running-release.json");
    }
}

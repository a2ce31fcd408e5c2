package dev.holdfast.agent.store;

import dev.holdfast.api.agent.AgentProtocol.LogMark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The newest event that this node has acted on. A server whose log lacks it has been restored from an older backup. */
public final class LastEvent {
    private final Path file;
    private volatile @Nullable LogMark mark;

    public LastEvent(DataDirectory data) throws IOException {
        this.file = data.lastEvent();
        this.mark = StateFile.readOrForget(file, LogMark.class, "It is rebuilt from the recovery records.")
                .orElse(null);
    }

    public @Nullable LogMark get() {
        return mark;
    }

    public synchronized void advanceTo(LogMark next) throws IOException {
        LogMark current = mark;
        if (current == null || current.position() < next.position()) {
            StateFile.write(file, next);
            mark = next;
        }
    }

    /** A recovery has taken over all that the node had done, and the log goes on from {@code next}, which may be earlier. */
    public synchronized void replace(@Nullable LogMark adopted, LogMark next) throws IOException {
        if (Objects.equals(mark, adopted)) {
            StateFile.write(file, next);
            mark = next;
        }
    }
}

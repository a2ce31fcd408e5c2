package dev.holdfast.agent.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.agent.qemu.TimedSocket;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** One engine process: the calls to it, and what it last said of its attachments. */
public final class EngineProcess {
    /** Long enough for an engine that is only starting, and for the connections that a call may have to open. */
    public static final Duration TIMEOUT = Duration.ofSeconds(20);

    public static final Duration BRIEF = Duration.ofSeconds(2);

    /** In calls that timed out. An engine that is not stopped may only be short of processor time. */
    private static final int MISSES = 15;

    private static final int MISSES_WHEN_STOPPED = 2;
    private static final Duration LOOK_PAUSE = Duration.ofMillis(10);

    private final Stored stored;
    private final Path sockets;
    private volatile Map<AttachmentId, Reply.Status> statuses = Map.of();

    /** {@code name} is that of its sockets, and {@code version} that of the agent that started it. */
    record Stored(ProcessId process, String name, String version) {}

    /** The engine does not have the attachment in that epoch. */
    public static final class RefusedCallException extends IOException {
        private static final long serialVersionUID = 1L;

        RefusedCallException(String detail) {
            super(detail);
        }
    }

    EngineProcess(Stored stored, Path sockets) {
        this.stored = stored;
        this.sockets = sockets;
    }

    public ProcessId process() {
        return stored.process();
    }

    /** Where the frontends connect. */
    public Path socket() {
        return socket(sockets, stored.name());
    }

    /** At most a second old while the engine answers. */
    public Map<AttachmentId, Reply.Status> statuses() {
        return statuses;
    }

    public <R extends Reply> R call(Call call, Class<R> type, Duration timeout) throws IOException {
        Deadline deadline = Deadline.in(timeout);
        try (TimedSocket connection = connect(deadline)) {
            connection.write((Json.text(call) + "\n").getBytes(UTF_8), deadline);
            Reply reply = Json.MAPPER.readValue(connection.readLine(deadline), Reply.class);
            if (reply instanceof Reply.Refused refused) {
                throw new RefusedCallException(refused.detail());
            }
            return type.cast(reply);
        }
    }

    Stored stored() {
        return stored;
    }

    static Path socket(Path sockets, String name) {
        return sockets.resolve(name + ".sock");
    }

    static Path controlSocket(Path sockets, String name) {
        return sockets.resolve(name + ".control");
    }

    /** Returns when the engine is dead. One that hangs is killed, so that the next can take over. */
    void watch(Consumer<EngineProcess> whenHeard) {
        Log.Once trouble = new Log.Once();
        long seen = -1;
        for (int misses = 0; process().alive(); Threads.pause(LOOK_PAUSE)) {
            try {
                if (misses >= (process().state() == 'T' ? MISSES_WHEN_STOPPED : MISSES)) {
                    Log.info("The engine hangs, so it is killed.");
                    process().kill();
                    break;
                }
                Reply.Statuses heard = call(new Call.Watch(seen), Reply.Statuses.class, BRIEF);
                statuses = heard.attachments().stream()
                        .collect(Collectors.toMap(Reply.Status::attachmentId, status -> status));
                seen = heard.change();
                misses = 0;
                whenHeard.accept(this);
            } catch (SocketTimeoutException e) {
                misses++;
            } catch (IOException | UncheckedIOException e) {
                trouble.info("The engine did not answer: " + Log.describe(e));
            }
        }
        statuses = Map.of();
    }

    /** A successor may have its sockets, so a dead engine is not called. */
    private TimedSocket connect(Deadline deadline) throws IOException {
        while (process().alive()) {
            try {
                return TimedSocket.connect(UnixDomainSocketAddress.of(controlSocket(sockets, stored.name())), deadline);
            } catch (SocketException notYet) {
                if (deadline.passed()) {
                    throw new SocketTimeoutException("The engine does not listen.");
                }
                Threads.pause(LOOK_PAUSE);
            }
        }
        throw new IOException("The engine is gone. Its last words are in engine.log.");
    }
}

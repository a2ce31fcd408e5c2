package dev.holdfast.engine.nbd;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import io.netty.channel.EventLoop;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A replica's export: one connection for its data, one for its state record, and another for block status, which is opened when it is first needed. */
final class ReplicaConnection implements Connection {
    /** Block status only saves work, so requests do without it for this long after it could not be had. */
    private static final Duration STATUS_PAUSE = Duration.ofSeconds(10);

    private final Peer peer;
    private final ReplicaChannel data;
    private final @Nullable ReplicaChannel state;
    private final Supplier<Future<ReplicaChannel>> openStatus;
    private final EventLoop loop;
    private @Nullable Future<ReplicaChannel> status;
    private boolean closed;

    ReplicaConnection(
            Peer peer,
            ReplicaChannel data,
            @Nullable ReplicaChannel state,
            Supplier<Future<ReplicaChannel>> openStatus,
            EventLoop loop) {
        this.peer = peer;
        this.data = data;
        this.state = state;
        this.openStatus = openStatus;
        this.loop = loop;
    }

    @Override
    public ReplicaId replicaId() {
        return peer.replicaId();
    }

    @Override
    public void send(Request request, Completion completion) {
        switch (request.command()) {
            case READ, WRITE, ZERO, FLUSH -> data.send(request, completion);
            case LOAD, STORE -> sendToState(request, completion);
            case STATUS -> askStatus(request, completion);
        }
    }

    private void sendToState(Request request, Completion completion) {
        if (state != null) {
            state.send(request, completion);
        } else {
            loop.execute(() -> {
                if (!closed) {
                    completion.complete(request.command() == Request.Command.STORE ? Result.OK : Result.IO_ERROR);
                }
            });
        }
    }

    private void askStatus(Request request, Completion completion) {
        Future<ReplicaChannel> channel = status();
        channel.addListener(opened -> {
            if (opened.isSuccess()) {
                channel.getNow().send(request, completion);
            } else {
                loop.execute(() -> fail(completion));
            }
        });
    }

    @Override
    public void whenLost(Consumer<String> listener) {
        channels()
                .forEach(channel -> channel.whenEnded(cause -> {
                    if (!closed) {
                        listener.accept(
                                peer.unreachable(EngineLog.describe(cause)).detail());
                    }
                }));
    }

    @Override
    public void close() {
        closed = true;
        channels().forEach(ReplicaChannel::close);
        Future<ReplicaChannel> channel = status;
        if (channel != null && !channel.cancel(false) && channel.isSuccess()) {
            channel.getNow().close();
        }
    }

    private Stream<ReplicaChannel> channels() {
        return Stream.concat(Stream.of(data), Stream.ofNullable(state));
    }

    private Future<ReplicaChannel> status() {
        if (status != null) {
            return status;
        }
        Future<ReplicaChannel> channel = openStatus.get();
        status = channel;
        return channel.addListener(opened -> {
            if (opened.isSuccess()) {
                channel.getNow().whenEnded(cause -> {
                    pauseStatus(cause);
                    channel.getNow().unanswered().forEach(this::fail);
                });
            } else {
                pauseStatus(opened.cause());
            }
        });
    }

    private void pauseStatus(Throwable cause) {
        if (!closed) {
            status = loop.newFailedFuture(cause);
            var unused = loop.schedule(
                    () -> {
                        status = null;
                    },
                    STATUS_PAUSE.toSeconds(),
                    TimeUnit.SECONDS);
        }
    }

    private void fail(Completion completion) {
        if (!closed) {
            completion.complete(Result.IO_ERROR);
        }
    }
}

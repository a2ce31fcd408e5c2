package dev.holdfast.engine;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.nbd.Dialer;
import dev.holdfast.engine.nbd.Exports;
import dev.holdfast.engine.nbd.ServerHandshake;
import dev.holdfast.engine.scan.HashBatch;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Every attachment on the node, each on one of a few loops. */
public final class Engine implements AutoCloseable {
    private static final Duration TICK = Duration.ofMillis(250);
    private static final Duration WATCH_WAIT = Duration.ofSeconds(1);
    private static final Size SHARED_BUFFERS = Size.mebibytes(32);
    private static final int MOST_LOOPS = 4;
    private static final Pattern ATTACHMENTS_EXPORT = Pattern.compile("att-[\\w-]{1,64}");

    private final NioEventLoopGroup group = new NioEventLoopGroup(
            Math.min(MOST_LOOPS, Runtime.getRuntime().availableProcessors()), DaemonThreads.named("loop"));
    private final Executor blocking = Executors.newCachedThreadPool(DaemonThreads.named("blocking"));
    private final BufferBudget budget = new BufferBudget(SHARED_BUFFERS);
    private final Exports exports = new Exports(ATTACHMENTS_EXPORT.asMatchPredicate());
    private final Map<AttachmentId, ServedAttachment> attachments = new ConcurrentHashMap<>();
    private final List<EventLoop> loops = new ArrayList<>();
    private long change;

    public Engine() {
        group.forEach(loop -> loops.add((EventLoop) loop));
        for (EventLoop loop : loops) {
            var unused = loop.scheduleWithFixedDelay(
                    () -> tick(loop), TICK.toMillis(), TICK.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    /** Takes a frontend's connection over. */
    public void serve(SocketChannel accepted) {
        Channel channel = new NioDomainSocketChannel(accepted);
        // Nothing may be read before the handshake is there to take it.
        channel.config().setAutoRead(false);
        group.register(channel).addListener(registered -> ServerHandshake.begin(channel, exports));
    }

    /** Waits for the answer. */
    public Reply answer(Call call) throws InterruptedException {
        if (!(call instanceof Call.OnAttachment about)) {
            return call instanceof Call.Hash hash ? HashBatch.run(hash) : watch((Call.Watch) call);
        }
        AttachmentId id = about.attachmentId();
        ServedAttachment attachment = call instanceof Call.Connect
                ? attachments.computeIfAbsent(id, this::open)
                : call instanceof Call.Close ? attachments.remove(id) : attachments.get(id);
        if (attachment == null) {
            return call instanceof Call.Close
                    ? new Reply.Damage(List.of())
                    : new Reply.Refused("The engine does not have " + id + ".");
        }
        CompletableFuture<Reply> reply = new CompletableFuture<>();
        attachment.loop().execute(() -> attachment.handle(about, reply::complete));
        return reply.join();
    }

    boolean isEmpty() {
        return attachments.isEmpty();
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, 0, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private ServedAttachment open(AttachmentId id) {
        EventLoop emptiest = Collections.min(loops, Comparator.comparing(loop -> on(loop).count()));
        return new ServedAttachment(id, new Dialer(emptiest, blocking), exports, budget, this::changed);
    }

    /** Every loop has to answer, so one that hangs is noticed. */
    private Reply watch(Call.Watch call) throws InterruptedException {
        long current = awaitChange(call.seen());
        List<Reply.Status> statuses = new ArrayList<>();
        for (EventLoop loop : loops) {
            statuses.addAll(CompletableFuture.supplyAsync(
                            () -> on(loop).map(ServedAttachment::status).toList(), loop)
                    .join());
        }
        return new Reply.Statuses(current, statuses);
    }

    private synchronized long awaitChange(long seen) throws InterruptedException {
        Deadline deadline = Deadline.in(WATCH_WAIT);
        while (change == seen && !deadline.passed()) {
            wait(Math.max(1, deadline.left().toMillis()));
        }
        return change;
    }

    private synchronized void changed() {
        change++;
        notifyAll();
    }

    /** A timer's task that throws is never run again, and no deadline would pass from then on. */
    private void tick(EventLoop loop) {
        try {
            on(loop).forEach(attachment -> attachment.tick(TICK));
        } catch (RuntimeException | Error e) {
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), e);
        }
    }

    private Stream<ServedAttachment> on(EventLoop loop) {
        return attachments.values().stream()
                .filter(attachment -> attachment.loop().equals(loop));
    }
}

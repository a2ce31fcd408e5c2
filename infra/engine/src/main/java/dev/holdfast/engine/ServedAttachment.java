package dev.holdfast.engine;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.order.Drops;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.nbd.Dialer;
import dev.holdfast.engine.nbd.Export;
import dev.holdfast.engine.nbd.Exports;
import dev.holdfast.engine.replication.Health;
import dev.holdfast.engine.replication.Job;
import dev.holdfast.engine.replication.Jobs;
import dev.holdfast.engine.replication.Replicator;
import dev.holdfast.engine.state.Geometry;
import dev.holdfast.host.mount.FrontendSocket;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One attachment in the engine: its export, its replicator and its epoch. All of its work is done on one loop. */
final class ServedAttachment {
    private static final Duration JOB_WAIT = Duration.ofMillis(200);
    private static final Duration STORE_WAIT = Duration.ofSeconds(1);

    private final AttachmentId id;
    private final Dialer dialer;
    private final Exports exports;
    private final Runnable whenChanged;
    private final Replicator replicator;
    private final Export export;
    private @Nullable Epoch epoch;
    private @Nullable Prepared prepared;
    private List<Fault> earlierDamage = List.of();

    private @Nullable Health reported;
    private boolean closed;

    private record Prepared(Call.Connect call, Connections replicas) {}

    ServedAttachment(AttachmentId id, Dialer dialer, Exports exports, BufferBudget budget, Runnable whenChanged) {
        this.id = id;
        this.dialer = dialer;
        this.exports = exports;
        this.whenChanged = whenChanged;
        this.replicator = new Replicator(budget, Geometry.STANDARD, InstantSource.system(), this::noteHealth);
        this.export = new Export(dialer.loop(), replicator, budget);
    }

    EventLoop loop() {
        return dialer.loop();
    }

    void handle(Call.OnAttachment call, Consumer<Reply> answer) {
        if (call instanceof Call.Connect connect) {
            connect(connect, answer);
        } else if (call instanceof Call.Start start) {
            answer.accept(start(start));
        } else if (call instanceof Call.Advance advance) {
            advance(advance, answer);
        } else if (call instanceof Call.Limit limit) {
            export.admission().limitTo(limit.limits());
            answer.accept(new Reply.Done());
        } else if (call instanceof Call.Revoke) {
            discardPrepared();
            answer.accept(new Reply.Revoked(new Drops(epoch == null ? Epoch.FIRST : epoch, replicator.revokePermit())));
        } else if (call instanceof Call.Resent) {
            replicator.resent();
            answer.accept(new Reply.Done());
        } else if (call instanceof Call.Rest) {
            Runnable done = () -> answer.accept(new Reply.Done());
            replicator.rest(done);
            var unused = loop().schedule(done, STORE_WAIT.toMillis(), TimeUnit.MILLISECONDS);
        } else if (call instanceof Call.Inspect) {
            answer.accept(status());
        } else {
            answer.accept(close());
        }
    }

    void tick(Duration time) {
        if (epoch != null && !closed) {
            replicator.tick(time);
            export.tick(time);
        }
    }

    Reply.Status status() {
        return new Reply.Status(
                id,
                epoch,
                replicator.health(),
                export.admission().isIdle(),
                replicator.awaitsResend(),
                export.admission().limits(),
                export.meter().counters());
    }

    private void connect(Call.Connect call, Consumer<Reply> answer) {
        Connections.to(dialer, call.replicas(), call.sizeBytes(), replicas -> {
            boolean overtaken = closed
                    || (epoch != null && !epoch.isBefore(call.epoch()))
                    || (prepared != null
                            && call.epoch().isBefore(prepared.call().epoch()));
            if (overtaken) {
                replicas.close();
                answer.accept(new Reply.Refused("Epoch " + call.epoch() + " has been overtaken."));
                return;
            }
            discardPrepared();
            prepared = replicas.faults().isEmpty() ? new Prepared(call, replicas) : null;
            answer.accept(new Reply.Connected(replicas.faults(), replicas.silent()));
        });
    }

    private Reply start(Call.Start call) {
        Prepared next = prepared;
        Epoch wanted = call.start().epoch();
        if (next != null && next.call().epoch().equals(wanted)) {
            prepared = null;
            epoch = wanted;

            earlierDamage = replicator.startEpoch(
                    next.call().sizeBytes(), next.replicas().connections(), call.start());
            export.resize(replicator.size());
            export.admission().limitTo(call.limits());
            exports.put(id.value(), new Export.View(export, false));
            exports.put(FrontendSocket.growableExport(id), new Export.View(export, true));
        }
        return isIn(wanted) ? new Reply.Damage(earlierDamage) : notIn(wanted);
    }

    private void advance(Call.Advance call, Consumer<Reply> answer) {
        if (!isIn(call.epoch())) {
            answer.accept(notIn(call.epoch()));
            return;
        }
        Size size = call.job().exportSize(replicator.size());
        Jobs jobs = replicator.jobs();
        jobs.limitCopies(call.copyBytesPerSecond());
        jobs.find(call.job())
                .ifPresentOrElse(
                        job -> await(job, answer),
                        () -> Connections.to(dialer, call.replicas(), size, replicas -> begin(call, replicas, answer)));
    }

    private void begin(Call.Advance call, Connections replicas, Consumer<Reply> answer) {
        if (!isIn(call.epoch())) {
            replicas.close();
            answer.accept(notIn(call.epoch()));
        } else if (!replicas.faults().isEmpty()) {
            String detail = "Cannot use " + replicas.faults().get(0).detail();
            answer.accept(
                    new Reply.Progress(Size.ZERO, new Outcome.Failed(FailureCode.ERROR, detail, replicas.faults())));
        } else {
            await(
                    replicator
                            .jobs()
                            .begin(call.job(), replicas.connections(), call.terms())
                            .orElseGet(Job::new),
                    answer);
        }
    }

    /** Only the first of the answers counts. */
    private void await(Job job, Consumer<Reply> answer) {
        Runnable report =
                () -> answer.accept(new Reply.Progress(job.done(), job.outcome().orElse(null)));
        job.whenEnded(report);
        var unused =
                loop().schedule(report, job.outcome().isPresent() ? 0 : JOB_WAIT.toMillis(), TimeUnit.MILLISECONDS);
    }

    private Reply close() {
        Health last = replicator.health();
        closed = true;
        exports.remove(export);
        export.close();
        discardPrepared();
        replicator.close();
        return new Reply.Damage(last.damage());
    }

    private void discardPrepared() {
        if (prepared != null) {
            prepared.replicas().close();
            prepared = null;
        }
    }

    private void noteHealth() {
        Health now = replicator.health();
        if (closed || now.equals(reported)) {
            return;
        }
        reported = now;

        whenChanged.run();
    }

    private boolean isIn(Epoch wanted) {
        return !closed && wanted.equals(epoch);
    }

    private Reply notIn(Epoch wanted) {
        return new Reply.Refused("The engine does not serve " + id + " in epoch " + wanted + ".");
    }
}

package dev.holdfast.agent.order;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.TypeNames;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Takes each open order to its answer, and the answer to the server.
 *
 * <p>A volume has one queue for its replicas and one for its attachments, so that a hung replica server cannot hold up
 * the engine that is to drop it. Passing trouble puts an order back in its queue, after a growing pause and through the
 * fence again, for as long as the server lists it.
 */
public final class Dispatcher {
    private static final Duration FIRST_PAUSE = Duration.ofMillis(25);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(2);
    private static final Duration ANSWER_PAUSE = Duration.ofMillis(250);
    private static final Duration PASSING = Duration.ofSeconds(2);
    private static final Duration STUCK = Duration.ofSeconds(10);
    private static final int FAILING_LISTED = 50;

    private final VolumeQueues replicaQueues = new VolumeQueues("replica");
    private final VolumeQueues attachmentQueues = new VolumeQueues("attachment");
    private final Executor answers = Threads.pool("answer", 8);
    private final Map<OrderId, Task> open = new ConcurrentHashMap<>();
    private final Step.Handler replicas;
    private final Step.Handler attachments;
    private final Consumer<AgentProtocol.Result> server;

    public Dispatcher(Step.Handler replicas, Step.Handler attachments, Consumer<AgentProtocol.Result> server) {
        this.replicas = replicas;
        this.attachments = attachments;
        this.server = server;
    }

    /** Includes answered orders that are still listed, or the next poll would return at once. */
    public List<OrderId> known() {
        return List.copyOf(open.keySet());
    }

    /** The orders whose trouble has not passed by itself, oldest first. */
    public List<AgentProtocol.FailingOrder> failing() {
        Instant limit = Instant.now().minus(PASSING);
        return open.values().stream()
                .flatMap(task -> Stream.ofNullable(task.failing))
                .filter(order -> order.since().isBefore(limit))
                .sorted(Comparator.comparing(AgentProtocol.FailingOrder::since))
                .limit(FAILING_LISTED)
                .toList();
    }

    /** The replicas whose export has failed, and is still open after that long. */
    public Set<ReplicaId> stuckExports() {
        Instant limit = Instant.now().minus(STUCK);
        return open.values().stream()
                .filter(task -> task.failing != null && task.received.isBefore(limit))
                .flatMap(task -> task.order instanceof Order.ExportReplica export
                        ? Stream.of(export.replicaId())
                        : Stream.empty())
                .collect(Collectors.toSet());
    }

    /** Takes the server's whole list of open orders. */
    public void accept(List<Delivery> listed) {
        open.keySet().retainAll(listed.stream().map(Delivery::id).collect(Collectors.toSet()));
        for (Delivery delivery : listed) {
            if (!open.containsKey(delivery.id())) {
                Task task = new Task(delivery);
                open.put(delivery.id(), task);
                task.enqueue();
            }
        }
    }

    private final class Task {
        private final Delivery delivery;
        private final Order order;
        private final Log.Once trouble = new Log.Once();
        private final Instant received = Instant.now();
        private Duration pause = FIRST_PAUSE;
        private volatile AgentProtocol.@Nullable FailingOrder failing;

        Task(Delivery delivery) {
            this.delivery = delivery;
            this.order = delivery.order();
        }

        void enqueue() {

            Step.Handler handler = order instanceof Order.OnReplica ? replicas : attachments;
            queues().submit(order.volumeId(), () -> attempt(() -> handler.begin(delivery)));
        }

        private VolumeQueues queues() {
            return order instanceof Order.OnReplica ? replicaQueues : attachmentQueues;
        }

        private boolean wanted() {
            return equals(open.get(delivery.id()));
        }

        private void attempt(Step.Rest attempt) {
            if (!wanted()) {
                return;
            }
            try {
                follow(attempt.run());
            } catch (OrderFailedException e) {
                answer(new Step.Answer(e.failure()));
            } catch (UnusableException e) {
                answer(new Step.Answer(Outcome.Failed.because(FailureCode.ERROR, Log.describe(e))));
            } catch (IOException | RuntimeException e) {
                trouble.info(delivery.operationId(), this + " is held up: " + Log.describe(e));
                recordFailure(e);
                Duration delay = pause;
                pause = Collections.min(List.of(LONGEST_PAUSE, delay.multipliedBy(2)));
                Threads.after(delay, this::enqueue);
            }
        }

        private void recordFailure(Exception failure) {
            AgentProtocol.FailingOrder before = failing;
            failing = new AgentProtocol.FailingOrder(
                    order.volumeId(),
                    delivery.operationId(),
                    TypeNames.named(order.getClass()).value(),
                    before == null ? Instant.now().truncatedTo(ChronoUnit.MILLIS) : before.since(),
                    Log.describe(failure));
        }

        private void follow(Step step) {
            if (step instanceof Step.Background rest) {
                Threads.spare()
                        .execute(() -> attempt(() -> new Step.Answer(rest.work().run(this::wanted))));
            } else if (step instanceof Step.Staged staged) {
                Threads.spare().execute(() -> stage(staged));
            } else if (step instanceof Step.Answer done) {
                answer(done);
            }
        }

        private void stage(Step.Staged staged) {
            Step.Rest rest = staged.rest();
            try {
                staged.first().run(this::wanted);
            } catch (IOException | OrderFailedException | RuntimeException e) {
                rest = () -> {
                    throw e;
                };
            }
            Step.Rest last = rest;
            queues().submit(order.volumeId(), () -> {
                attempt(last);
                try {
                    staged.tidy().run();
                } catch (IOException e) {
                    Log.info(this + " left something behind: " + Log.describe(e));
                }
            });
        }

        private void answer(Step.Answer answer) {
            Outcome outcome = answer.outcome();
            failing = null;
            answers.execute(() -> send(new AgentProtocol.Result(
                    delivery.id(),
                    order.volumeId(),
                    order.epoch(),
                    outcome,
                    answer.replica(),
                    order instanceof Order.OfTarget own ? own.target() : null)));
            Log.info(
                    delivery.operationId(),
                    this + " took " + Duration.between(received, Instant.now()).toMillis() + " ms: " + outcome);
        }

        private void send(AgentProtocol.Result result) {
            try {
                server.accept(result);
            } catch (RuntimeException e) {
                trouble.info(delivery.operationId(), "The answer to " + this + " is held up: " + Log.describe(e));
                if (wanted()) {
                    Threads.after(ANSWER_PAUSE, () -> answers.execute(() -> send(result)));
                }
            }
        }

        @Override
        public String toString() {
            return order.getClass().getSimpleName() + " " + delivery.id() + " for " + order.volumeId() + " in epoch "
                    + order.epoch();
        }
    }
}

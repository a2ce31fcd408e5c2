package dev.holdfast.server.runtime.kafka;

import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.peers.Peers;
import dev.holdfast.server.runtime.broker.EmbeddedKafka;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Lets the feeds publish only while the topics are known to be whole. Before that it settles both topics, compares
 * {@code holdfast.events} with the log, and sends again what the broker has lost. It begins anew after any failure or loss.
 */
@Singleton
public final class FeedConnection {
    private static final Logger LOG = Logger.getLogger(FeedConnection.class);

    private static final Duration LOOK = Duration.ofSeconds(5);

    /** A stretch of time in which no loss was seen. */
    static final class Channel {
        private final Producer<byte[], byte[]> producer;
        private final TopicEnds events;
        private @Nullable TopicEnds state;
        private long lookedAtNanos = System.nanoTime();
        private volatile boolean failed;

        private Channel(Producer<byte[], byte[]> producer, TopicEnds events) {
            this.producer = producer;
            this.events = events;
        }
    }

    private final KafkaClients clients;
    private final TopicRefill refill;
    private final EventLog log;
    private final RecoveryState recoveryState;
    private final Peers peers;
    private final Map<String, String> faults = new ConcurrentSkipListMap<>();
    private volatile @Nullable Channel channel;
    private volatile CompletableFuture<Optional<Channel>> whole = new CompletableFuture<>();
    private volatile boolean refilling;

    /** A record was appended after a loss, so the last records do not show what is lacking. */
    private volatile boolean gap;

    FeedConnection(KafkaClients clients, TopicRefill refill, EventLog log, RecoveryState recoveryState, Peers peers) {
        this.clients = clients;
        this.refill = refill;
        this.log = log;
        this.recoveryState = recoveryState;
        this.peers = peers;
    }

    public boolean isOpen() {
        return current().isPresent();
    }

    /** For the health check: what is wrong with each part, as the end of "It is …". */
    public Map<String, String> troubles() {
        Map<String, String> troubles = new TreeMap<>();
        clients.embedded().flatMap(EmbeddedKafka::trouble).ifPresent(trouble -> troubles.put("kafka-broker", trouble));
        if (!faults.isEmpty()) {
            troubles.put("kafka-topics", "set up wrongly: " + String.join("; ", faults.values()));
        }
        if (refilling) {
            troubles.put("kafka-refill", "sending again the events that " + Topics.EVENTS + " has lost");
        }
        return troubles;
    }

    /** How this cluster's records are made. */
    CloudEvents records() {
        return new CloudEvents(recoveryState.cluster().orElseThrow(), recoveryState.generation());
    }

    Optional<Channel> current() {
        return whole.getNow(Optional.empty()).filter(open -> !open.failed);
    }

    Optional<Channel> await(Duration timeout) {
        return whole.copy()
                .completeOnTimeout(Optional.empty(), timeout.toMillis(), TimeUnit.MILLISECONDS)
                .join()
                .filter(open -> !open.failed);
    }

    /** Returns once {@code holdfast.events} has them, after all that was sent before. */
    void send(Channel open, List<ProducerRecord<byte[], byte[]>> events) {
        try {
            KafkaClients.sendAll(open.producer, events, open.events.follow(() -> gap = true));
            if (gap) {
                throw new KafkaException(Topics.EVENTS + " has lost records.");
            }
        } catch (RuntimeException e) {
            // Dropping what is still queued keeps each aggregate's events in order when they are sent again.
            open.failed = true;
            open.producer.close(Duration.ZERO);
            throw e;
        }
    }

    public void tick() {
        Channel open = channel;
        if (!clients.mayBeUp() || (open != null && open.failed)) {
            close();
            return;
        }
        try {
            if (open == null) {
                open = open();
                channel = open;
            } else if (System.nanoTime() - open.lookedAtNanos > LOOK.toNanos() && !isIntact(open)) {
                close();
                return;
            }
            if (open != null && !whole.isDone() && !recoveryState.isHeld() && makeWhole(open)) {
                refilling = false;
                whole.complete(Optional.of(open));
            }
        } catch (KafkaException e) {
            close();
            clients.embedded().ifPresent(embedded -> embedded.failed(KafkaClients.describe(e)));
            throw e;
        }
    }

    /** Null while a topic is being created. */
    private @Nullable Channel open() {
        try (Admin admin = clients.admin()) {
            Optional<TopicSetup.Found> events = settle(admin, Topics.events(clients.settings()));
            Optional<TopicSetup.Found> state = settleState(admin);
            if (events.isEmpty() || (state.isEmpty() && !faults.containsKey(Topics.STATE))) {
                return null;
            }
            compareWithLog();
            Channel open = new Channel(clients.producer(), new TopicEnds(events.get()));
            open.state = state.map(TopicEnds::new).orElse(null);
            clients.embedded().ifPresent(EmbeddedKafka::answered);
            return open;
        }
    }

    private boolean isIntact(Channel open) {
        open.lookedAtNanos = System.nanoTime();
        TopicEnds state = open.state;
        Map<Integer, Long> ofEvents = open.events.known();
        Map<Integer, Long> ofState = state == null ? Map.of() : state.known();
        try (Admin admin = clients.admin()) {
            return settle(admin, Topics.events(clients.settings()))
                            .filter(now -> open.events.advance(ofEvents, now))
                            .isPresent()
                    && settleState(admin)
                            .map(now -> state != null && state.advance(ofState, now))
                            .orElse(state == null);
        }
    }

    /** The events go on without the state topic, whether Holdfast has no right to it or its partition is offline. */
    private Optional<TopicSetup.Found> settleState(Admin admin) {
        try {
            return settle(admin, Topics.state(clients.settings()));
        } catch (KafkaException e) {
            faults.put(Topics.STATE, Topics.STATE + " is out of reach (" + KafkaClients.describe(e) + ")");
            return Optional.empty();
        }
    }

    private Optional<TopicSetup.Found> settle(Admin admin, NewTopic wanted) {
        Optional<TopicSetup.Found> found = TopicSetup.settle(admin, wanted);
        List<String> wrong = found.map(TopicSetup.Found::faults).orElse(List.of());
        String fault = wanted.name() + " has " + String.join(", ", wrong);
        if (wrong.isEmpty()) {
            faults.remove(wanted.name());
        } else if (!fault.equals(faults.put(wanted.name(), fault))) {
            LOG.warnf("The topic %s. See 'Topic settings' in docs/reference/kafka.md.", fault);
        }
        return found;
    }

    /** An event on the topic that the log lacks shows a restore, even one that no node would notice. */
    private void compareWithLog() {
        CloudEvents records = records();
        lastEvents().values().stream()
                .flatMap(record -> records.own(record).stream())
                .filter(event ->
                        event.path("generation").asInt() >= records.generation() && !CloudEvents.isIn(log, event))
                .forEach(event -> recoveryState.hold(
                        Topics.EVENTS + " has events that the log lacks.",
                        event.path("generation").asInt()));
    }

    /** The leader refills, and the other servers wait for it. A gap is known only to the server that made it. */
    private boolean makeWhole(Channel open) {
        boolean everything = gap;
        long sent = refill.sent();
        Map<Integer, Long> ends = open.events.known();
        Map<Integer, Long> reached = everything
                ? ends.keySet().stream().collect(Collectors.toMap(partition -> partition, partition -> 0L))
                : TopicRefill.reached(records(), ends, sent == 0 ? Map.of() : lastEvents());
        boolean done = false;
        gap = false;
        try {
            done = refill.run(records(), reached, sent, lacking -> {
                if (!refilling) {
                    LOG.warnf("%s has lost events. They are sent again from the log.", Topics.EVENTS);
                    refilling = true;
                }
                boolean mine = (everything || peers.leads()) && !recoveryState.isHeld();
                if (mine) {
                    send(open, lacking);
                }
                return mine;
            });
            return done;
        } finally {
            if (everything && !done) {
                gap = true;
            }
        }
    }

    private Map<Integer, ConsumerRecord<byte[], byte[]>> lastEvents() {
        try {
            return clients.lastRecords(Topics.EVENTS);
        } catch (AuthorizationException e) {
            // The right to write is all that the events need.
            return Map.of();
        }
    }

    private void close() {
        Channel open = channel;
        channel = null;
        if (whole.isDone()) {
            whole = new CompletableFuture<>();
        }
        if (open != null) {
            open.failed = true;
            open.producer.close(Duration.ZERO);
        }
    }
}

package benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.value.Size;
import java.io.InputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Unchecked;
import system.harness.Volume;

/** Makes a long log from copies of one real volume's life, each with a name and identities of its own. */
final class LongLog {
    private static final String ORIGINAL = "original";
    private static final Pattern IDENTITY = Pattern.compile("[a-z]+-[0-9a-z]{20}(?![0-9a-z])|" + ORIGINAL);
    private static final int COPIES_PER_BATCH = 20;

    private final Cluster cluster;
    /** Not seeded, since several of these may add to one log. */
    private final Ids ids = new Ids(new Random());

    private final List<LogEntry> life;

    /** The identities that were there before, such as those of nodes, which every copy shares. */
    private final Set<String> shared;

    private final Map<String, Long> sequences = new HashMap<>();
    private LogEntry last;
    private int copies;

    /** It leaves the agents stopped, so that nothing else writes to the log. */
    LongLog(Cluster cluster) {
        this(cluster, volume -> {
            volume.attach(cluster.node(1));
            volume.setReplicaCount(3);
            volume.awaitHealthy();
            volume.detach();
            volume.delete();
        });
    }

    /** {@code story} is what happens to the volume after its creation. */
    LongLog(Cluster cluster, Consumer<Volume> story) {
        this(cluster, lifeOf(cluster, story), true);
    }

    /** The volumes stay, healthy: the agents of a proxied cluster run on, and their reports that the copies' files are missing are lost. */
    static LongLog ofLiveVolumes(Cluster cluster) {
        cluster.proxy().loseInventories();
        return new LongLog(cluster, lifeOf(cluster, volume -> {}), false);
    }

    private static Runnable lifeOf(Cluster cluster, Consumer<Volume> story) {
        return () -> {
            story.accept(cluster.createVolume(ORIGINAL, Size.mebibytes(1), 2));
            cluster.awaitNoLeaks();
        };
    }

    /** Copies what {@code change} does to things that are there already, whose histories so grow. */
    static LongLog repeating(Cluster cluster, Runnable change) {
        return new LongLog(cluster, change, true);
    }

    private LongLog(Cluster cluster, Runnable change, boolean stopAgents) {
        this.cluster = cluster;
        List<LogEntry> before = export();
        change.run();
        life = export().stream().skip(before.size()).toList();
        shared = before.stream()
                .flatMap(entry ->
                        IDENTITY.matcher(new String(entry.payload(), UTF_8)).results())
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        if (stopAgents) {
            cluster.nodes().forEach(node -> node.agent().kill());
            cluster.nodes().forEach(node -> cluster.awaitReachable(node, false));
        }
        noteEnd();
    }

    private void noteEnd() {
        for (LogEntry entry : export()) {
            sequences.put(entry.aggregateId(), entry.sequence());
            last = entry;
        }
    }

    long size() {
        return last.position();
    }

    /** The volume in the middle of the log. */
    String middle() {
        return nameOf(copies / 2);
    }

    /** Restarts the server with its processors at the new end, so the views lack the new events until a replay. */
    void growTo(long events) throws SQLException {
        Database database = cluster.server().database();
        cluster.server().kill();
        try (Connection connection = database.connect();
                Statement statement = connection.createStatement();
                PreparedStatement insert = connection.prepareStatement("""
                        insert into events (position, id, aggregate_type, aggregate_id, sequence, time, type, revision, payload, metadata, hash)
                        values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""")) {
            while (size() < events) {
                addCopy(insert);
                if (copies % COPIES_PER_BATCH == 0) {
                    insert.executeBatch();
                }
            }
            insert.executeBatch();
            statement.execute(
                    "update processor_tokens set token = convert_to(jsonb_set(convert_from(token, 'UTF8')::jsonb, '{globalIndex}', '"
                            + size() + "')::text, 'UTF8')");
            // Reads wait until the audit view has the last position. The replay replaces this row.
            statement.execute(
                    "insert into view_audit values (" + size() + ", null, null, '{}', '', '', 'unread', now())");
            statement.execute("vacuum analyze events");
            statement.execute("checkpoint");
        }
        cluster.server().start();
        cluster.server().awaitReady();
    }

    /** Like {@link #growTo}. The original counts as one. */
    void growToVolumes(int volumes) throws SQLException {
        noteEnd();
        growTo(size() + (long) (volumes - 1 - copies) * life.size());
    }

    private void addCopy(PreparedStatement insert) throws SQLException {
        Map<String, String> fresh = new HashMap<>(Map.of(ORIGINAL, nameOf(copies++)));
        UnaryOperator<String> rename = text -> IDENTITY.matcher(text)
                .replaceAll(found -> shared.contains(found.group())
                        ? found.group()
                        : fresh.computeIfAbsent(found.group(), this::another));
        for (LogEntry entry : life) {
            String aggregate = rename.apply(entry.aggregateId());
            LogEntry copy = new LogEntry(
                    size() + 1,
                    rename.apply(entry.id()),
                    entry.aggregateType(),
                    aggregate,
                    shared.contains(aggregate) ? sequences.merge(aggregate, 1L, Long::sum) : entry.sequence(),
                    Instant.ofEpochMilli(System.currentTimeMillis()),
                    entry.type(),
                    entry.revision(),
                    rename.apply(new String(entry.payload(), UTF_8)).getBytes(UTF_8),
                    rename.apply(new String(entry.metadata(), UTF_8)).getBytes(UTF_8),
                    new byte[32]);
            System.arraycopy(copy.chain(last.hash(), copy.position()), 0, copy.hash(), 0, copy.hash().length);
            List<Object> values = List.of(
                    copy.position(),
                    copy.id(),
                    copy.aggregateType(),
                    aggregate,
                    copy.sequence(),
                    Timestamp.from(copy.time()),
                    copy.type(),
                    copy.revision(),
                    copy.payload(),
                    copy.metadata(),
                    copy.hash());
            for (int i = 0; i < values.size(); i++) {
                insert.setObject(i + 1, values.get(i));
            }
            insert.addBatch();
            last = copy;
        }
    }

    private String another(String id) {
        return id.substring(0, id.indexOf('-')) + EventId.next(ids).value().replaceFirst("^[a-z]+", "");
    }

    static String nameOf(int copy) {
        return "copy-" + copy;
    }

    private List<LogEntry> export() {
        List<LogEntry> entries = new ArrayList<>();
        Unchecked.run(() -> {
            try (InputStream in = cluster.api().audit().export()) {
                new ExportReader(in).forEach(entries::add);
            }
        });
        return entries;
    }
}

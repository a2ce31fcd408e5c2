package dev.holdfast.server.runtime.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.server.log.EventRows;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/**
 * Makes a log out of a topic. Records come by partition, some twice, and after a recovery under positions that were used
 * before. So they are sorted in a table, and the log is the unbroken run from position 1 in the latest generation.
 */
@Singleton
public record TopicHistory(KafkaClients clients, Sql sql) {
    private static final int PAGE = 1_000;

    @SuppressWarnings("ArrayRecordComponent") // Rows are never compared.
    private record Row(long position, int generation, byte[] value, byte[] metadata, byte[] hash) {}

    /** Returns the highest generation among the cluster's records. */
    public int fetch(@Nullable String given, ClusterId cluster) {
        String topic = given == null ? Topics.EVENTS : given;
        CloudEvents records = new CloudEvents(cluster, 1);
        List<Row> page = new ArrayList<>();
        forget();
        try {
            clients.awaitStart();
            if (clients.has(topic)) {
                clients.readAll(
                        topic,
                        record -> records.own(record)
                                .filter(event -> header(record, CloudEvents.HASH_HEADER).length > 0)
                                .ifPresent(event -> {
                                    page.add(new Row(
                                            event.path("position").asLong(),
                                            event.path("generation").asInt(),
                                            record.value(),
                                            header(record, CloudEvents.METADATA_HEADER),
                                            header(record, CloudEvents.HASH_HEADER)));
                                    if (page.size() == PAGE) {
                                        stage(page);
                                    }
                                }));
            }
        } catch (KafkaException e) {
            throw clients.refusal(e, "Try again when that is mended, or recover from an export or the disks.");
        }
        stage(page);
        if (!sql.exists("select 1 from recovery_records where position = 1")) {
            throw RefusalCode.RECOVERY_BLOCKED.exception(
                    "The topic " + Refusal.quote(topic) + " does not have the first event of " + cluster + ".",
                    "Name a topic with the whole history and its headers, or recover from an export or the disks.");
        }
        return sql.query("select max(generation) from recovery_records", row -> row.getInt(1))
                .get(0);
    }

    /** What was last fetched, up to the first gap or break in the hash chain. */
    public void read(Consumer<LogEntry> each) {
        Run run = new Run();
        while (true) {
            List<Row> page = sql.query(
                    "select distinct on (position) position, generation, value, metadata, hash from recovery_records"
                            + " where position > ? order by position, generation desc limit " + PAGE,
                    row -> new Row(row.getLong(1), row.getInt(2), row.getBytes(3), row.getBytes(4), row.getBytes(5)),
                    run.position);
            for (Row row : page) {
                Optional<LogEntry> next = run.extend(row);
                if (next.isEmpty()) {
                    return;
                }
                each.accept(next.get());
            }
            if (page.size() < PAGE) {
                return;
            }
        }
    }

    public void forget() {
        sql.update("truncate recovery_records");
    }

    private void stage(List<Row> page) {
        sql.update(
                "insert into recovery_records select * from unnest(?::bigint[], ?::integer[], ?::bytea[], ?::bytea[], ?::bytea[]) on conflict do nothing",
                page.stream().mapToLong(Row::position).toArray(),
                page.stream().mapToInt(Row::generation).toArray(),
                page.stream().map(Row::value).toArray(byte[][]::new),
                page.stream().map(Row::metadata).toArray(byte[][]::new),
                page.stream().map(Row::hash).toArray(byte[][]::new));
        page.clear();
    }

    private static byte[] header(ConsumerRecord<byte[], byte[]> record, String name) {
        Header header = record.headers().lastHeader(name);
        return header == null || header.value() == null ? new byte[0] : header.value();
    }

    private static final class Run {
        private long position;
        private int generation;
        private byte[] hash = {};

        Optional<LogEntry> extend(Row row) {
            if (row.position() != position + 1 || row.generation() < generation) {
                return Optional.empty();
            }
            LogEntry entry = EventRows.chained(
                    CloudEvents.entry(Json.read(row.value(), JsonNode.class), row.metadata()), position, hash);
            if (!HexFormat.of().formatHex(entry.hash()).equals(new String(row.hash(), UTF_8))) {
                return Optional.empty();
            }
            position++;
            generation = row.generation();
            hash = entry.hash();
            return Optional.of(entry);
        }
    }
}

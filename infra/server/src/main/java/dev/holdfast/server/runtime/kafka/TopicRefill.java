package dev.holdfast.server.runtime.kafka;

import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/**
 * Finds the events that the feed has sent and {@code holdfast.events} has lost. A broker loses a partition's end, or all of
 * it, so the last record of each says where to go on. Nothing is stored, and a refill that is cut short resumes.
 */
@Singleton
record TopicRefill(EventLog log, Sql sql) {
    private static final int PAGE = 1_000;
    private static final long UNKNOWN = Long.MAX_VALUE;

    /** The feed's position. */
    long sent() {
        return sql.query(
                        "select coalesce(max((convert_from(token, 'UTF8')::json ->> 'globalIndex')::bigint), 0)"
                                + " from processor_tokens where processor = 'kafka'",
                        row -> row.getLong(1))
                .get(0);
    }

    /** The last position on each partition. Of one that retention has emptied, or that ends in another's record, nothing is known. */
    static Map<Integer, Long> reached(
            CloudEvents records, Map<Integer, Long> ends, Map<Integer, ConsumerRecord<byte[], byte[]>> last) {
        return ends.entrySet().stream().collect(Collectors.toMap(Map.Entry::getKey, end -> {
            ConsumerRecord<byte[], byte[]> record = last.get(end.getKey());
            if (record == null) {
                return end.getValue() == 0 ? 0 : UNKNOWN;
            }
            return records.own(record)
                    .map(event -> event.path("position").asLong())
                    .orElse(UNKNOWN);
        }));
    }

    /** Hands over what is lacking, a page at a time and in order. False if {@code send} has declined a page. */
    boolean run(
            CloudEvents records,
            Map<Integer, Long> reached,
            long sent,
            Predicate<List<ProducerRecord<byte[], byte[]>>> send) {
        long from = reached.values().stream().min(Long::compare).orElseThrow();
        for (; from < sent; from += PAGE) {
            List<Long> lacking = sql
                    .query(
                            "select position, aggregate_id from events where position > ? and position <= ?",
                            row -> Map.entry(row.getLong(1), Topics.partitionOf(row.getString(2), reached.size())),
                            from,
                            Math.min(sent, from + PAGE))
                    .stream()
                    .filter(event -> event.getKey() > reached.getOrDefault(event.getValue(), UNKNOWN))
                    .map(Map.Entry::getKey)
                    .toList();
            if (!lacking.isEmpty()
                    && !send.test(log.at(lacking).stream()
                            .map(event -> records.event(
                                    Topics.EVENTS, null, event, event.decode().recorded()))
                            .toList())) {
                return false;
            }
        }
        return true;
    }
}

package dev.holdfast.server.runtime.recovery;

import dev.holdfast.api.audit.BadExportException;
import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.event.AggregateType;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Origin;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.EventId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.recovery.HistorySource;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Actor;
import dev.holdfast.server.log.EventLog;
import dev.holdfast.server.log.EventRows;
import dev.holdfast.server.log.RecoveryState;
import dev.holdfast.server.runtime.kafka.TopicHistory;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import io.quarkus.narayana.jta.QuarkusTransaction;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;

/** Reads a history from wherever it is, in constant memory, and copies one into an empty database. */
@Singleton
public record HistorySources(
        LaunchSettings launch, EventLog log, TopicHistory topics, RecoveryState recoveryState, Sql sql, Ids ids) {
    private static final int PAGE = 1_000;
    private static final int COPY_SECONDS = 86_400;
    private static final long MAX_EXPORT_BYTES = 16L << 30;

    /** Gives a history's events in order, and returns the highest generation that it saw. It can be read again. */
    interface Source {
        int read(Consumer<LogEntry> each);
    }

    /** Returns how many bytes of the export are here. */
    public synchronized long receive(long offset, byte[] bytes) {
        requireEmptyLog();
        try (FileChannel file = FileChannel.open(upload(), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            if (offset < 0 || offset > file.size() || offset > MAX_EXPORT_BYTES) {
                throw invalid(
                        "offset cannot be " + offset + ", as " + file.size() + " bytes are here.",
                        "Send the parts in order, from 0, and 16 GiB at most.");
            }
            file.truncate(offset).position(offset);
            for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
                file.write(rest);
            }
            return file.size();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** {@code cluster} is absent if neither this server nor a node can name it. */
    Source open(HistorySource from, @Nullable String topic, Optional<ClusterId> cluster) {
        if (from != HistorySource.LOG) {
            requireEmptyLog();
        } else if (recoveryState.cluster().isEmpty()) {
            throw invalid("The database has no log to go on from.", "Recover from an export, the topic or the disks.");
        }
        return switch (from) {
            case LOG -> this::readLog;
            case EXPORT -> this::readExport;
            case TOPIC -> cluster.<Source>map(id -> readTopic(topic, id)).orElse(each -> 1);
            case DISKS ->
                each -> {
                    cluster.map(this::founding).ifPresent(each);
                    return 1;
                };
        };
    }

    /** All or nothing, so that a copy which is cut short can be made again. */
    void restore(Source source) {
        QuarkusTransaction.requiringNew().timeout(COPY_SECONDS).run(() -> copy(source));
    }

    /** The sagas have nothing to do in it. */
    private void copy(Source source) {
        List<LogEntry> page = new ArrayList<>();
        source.read(entry -> {
            page.add(entry);
            if (page.size() == PAGE) {
                log.insert(page);
                page.clear();
            }
        });
        log.insert(page);
        sql.update(
                "insert into processor_tokens (processor, segment, token, token_type)"
                        + " select 'sagas', 0, convert_to('{\"globalIndex\":' || max(position) || '}', 'UTF8'), 'token.position' from events on conflict do nothing");
    }

    void tidy() {
        topics.forget();
        Uncheck.run(() -> Files.deleteIfExists(upload()));
    }

    private int readLog(Consumer<LogEntry> each) {
        log.entries(0, Long.MAX_VALUE).forEachRemaining(each);
        return recoveryState.generation();
    }

    private synchronized int readExport(Consumer<LogEntry> each) {
        if (!Files.exists(upload())) {
            throw invalid("No export has been sent.", "Run 'holdfast recover --from-export FILE'.");
        }
        try (InputStream in = Files.newInputStream(upload())) {
            ExportReader reader = new ExportReader(in);
            reader.forEach(entry -> {
                if (!EventTypes.all().containsKey(entry.type())) {
                    throw invalid(
                            "Line " + reader.line() + " of the export has the unknown type "
                                    + Refusal.quote(entry.type()) + ".",
                            "Recover with the release that wrote it.");
                }
                each.accept(entry);
            });
            return 1;
        } catch (BadExportException e) {
            throw invalid(
                    "The export cannot be used. " + e.getMessage(), "Take a whole one, the topic, or the disks alone.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Source readTopic(@Nullable String topic, ClusterId cluster) {
        int generation = topics.fetch(topic, cluster);
        return each -> {
            topics.read(each);
            return generation;
        };
    }

    private LogEntry founding(ClusterId cluster) {
        Recorded recorded = new Recorded(
                EventId.next(ids),
                null,
                Origin.of(Actor.HOLDFAST),
                new ClusterFounded(cluster, launch.firstSettings()));
        return EventRows.chained(
                EventRows.of(AggregateType.CLUSTER, ClusterCommand.AGGREGATE_ID, 0, recorded), 0, new byte[0]);
    }

    private Path upload() {
        return launch.dataDirectory().resolve("recovery-export");
    }

    private void requireEmptyLog() {
        if (recoveryState.cluster().isPresent()) {
            throw RefusalCode.RECOVERY_BLOCKED.exception(
                    "The database has a log, of " + recoveryState.cluster().get()
                            + ", and no history is loaded over one.",
                    "Recover from that log, or start the server on an empty database with --recover.");
        }
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_VALUE.exception(detail, hint);
    }
}

package dev.holdfast.backup.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.api.audit.ExportReader;
import dev.holdfast.api.http.LogEntry;
import dev.holdfast.backup.Target;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.id.Ids;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test is another cluster on one target. */
@SuppressWarnings("NullAway.Init")
final class StoredLogTest {
    private static final int SEGMENT_BYTES = 4_000;
    private static final Ids IDS = new Ids(new Random(1));

    @TempDir
    static Path root;

    private static Target target;

    private final Random random = new Random(2);
    private final ClusterId cluster = ClusterId.next(IDS);
    private final List<LogEntry> log = new ArrayList<>();
    private long eventsRead;

    @BeforeAll
    static void open() throws IOException {
        TargetAddress address = new TargetAddress(new TargetUrl("file://" + root), null, null);
        target = Target.open(address, Target.unlock(address, "passphrase", null, null, true));
    }

    @AfterAll
    static void close() {
        target.close();
    }

    @Test
    void anyRunOfAppendsAndRecoveriesReadsBackAsTheLog() throws IOException {
        int generation = 1;
        for (int round = 0; round < 80; round++) {
            if (round > 0 && random.nextInt(12) == 0) {
                log.subList(random.nextInt(log.size() + 1), log.size()).clear();
                generation++;
            }
            append(1 + random.nextInt(random.nextInt(10) == 0 ? 150 : 3));
            store(generation, false);

            assertThat(exported()).as("round %d", round).isEqualTo(digests());
        }
        assertThat(generation).isGreaterThan(3);
        assertThat(StoredLog.clusters(target)).contains(cluster);
    }

    @Test
    void manySmallStepsLeaveFewObjectsAndAnIdleLogWritesNone() throws IOException {
        append(500);
        store(1, false);
        int full = objects("segments").size();
        for (int round = 0; round < 3 * LogWriter.MAX_SHORT_SEGMENTS; round++) {
            append(1);
            store(1, false);
            assertThat(objects("heads")).hasSize(2);
        }
        store(1, false);
        assertThat(objects("segments")).hasSizeLessThanOrEqualTo(full + 1 + LogWriter.MAX_SHORT_SEGMENTS);
        byte[] head = Files.readAllBytes(objects("heads").get(0));

        eventsRead = 0;
        store(1, true);

        assertThat(eventsRead).isLessThanOrEqualTo(objects("segments").size() + 1);
        assertThat(objects("heads"))
                .singleElement()
                .satisfies(file -> assertThat(file).hasBinaryContent(head));
        assertThat(exported()).isEqualTo(digests());
    }

    @Test
    void aMissingOrAlteredObjectIsNamedAndThenStoredAgain() throws IOException {
        append(200);
        store(1, false);
        Path segment = objects("segments").get(1);

        Files.delete(segment);
        assertThatThrownBy(this::exported)
                .hasMessageContainingAll(root.relativize(segment).toString(), "missing");
        store(1, false);
        assertThat(exported()).isEqualTo(digests());

        for (Path object : List.of(segment, objects("heads").get(0))) {
            Files.write(object, Files.readAllBytes(objects("segments").get(0)));
            assertThatThrownBy(this::exported)
                    .hasMessageContainingAll(root.relativize(object).toString(), "altered");
            store(1, true);
            assertThat(exported()).isEqualTo(digests());
        }
    }

    @Test
    void aRestoredDatabaseLeavesTheLongerHistoryWholeEvenAfterItsRecovery() throws IOException {
        append(200);
        store(1, false);
        List<Digest> longer = digests();
        log.subList(120, 200).clear();
        append(5);

        assertThatThrownBy(() -> store(1, false)).hasMessageContainingAll("heads/1-200-", "later history");
        assertThat(exported()).isEqualTo(longer);

        append(1);
        store(2, false);
        store(2, false);
        assertThat(exported()).isEqualTo(digests());
        assertThat(objects("heads")).hasSize(2);
        Files.delete(objects("heads").get(1));
        assertThat(exported()).isEqualTo(longer);
    }

    @Test
    void aLogThatWasTamperedWithReplacesNoGoodCopy() throws IOException {
        append(10);
        store(1, false);
        List<Digest> good = digests();
        append(200);
        log.set(4, entry(5, "{}", log.get(4).hash()));

        assertThatThrownBy(() -> store(1, false)).hasMessageContaining("broken at position 5");
        assertThat(exported()).isEqualTo(good);
    }

    private void append(int count) {
        for (int added = 0; added < count; added++) {
            int position = log.size() + 1;
            String data = "{\"größe\":\"" + Long.toHexString(random.nextLong()).repeat(3) + "\"}";
            byte[] previous =
                    log.isEmpty() ? new byte[0] : log.get(position - 2).hash();
            log.add(entry(position, data, entry(position, data, previous).chain(previous, position)));
        }
    }

    private static LogEntry entry(int position, String data, byte[] hash) {
        return new LogEntry(
                position,
                "evt-" + position,
                "cluster",
                "cluster",
                position,
                Instant.EPOCH,
                "cluster.settings-changed",
                "1",
                data.getBytes(UTF_8),
                "{}".getBytes(UTF_8),
                hash);
    }

    private void store(int generation, boolean readBack) throws IOException {
        LogWriter.Log counted = (position, limit) -> {
            List<LogEntry> page = log.stream()
                    .filter(entry -> entry.position() > position)
                    .limit(limit)
                    .toList();
            eventsRead += page.size();
            return page;
        };
        new LogWriter(target, cluster, counted, SEGMENT_BYTES).store(log.size(), generation, readBack);
    }

    private List<Digest> exported() throws IOException {
        ByteArrayOutputStream export = new ByteArrayOutputStream();
        StoredLog.newest(target, cluster).export(export);
        List<Digest> read = new ArrayList<>();
        new ExportReader(new ByteArrayInputStream(export.toByteArray())).forEach(entry -> read.add(Digest.of(entry)));
        return read;
    }

    private List<Digest> digests() {
        return log.stream().map(Digest::of).toList();
    }

    private List<Path> objects(String folder) throws IOException {
        try (Stream<Path> files = Files.list(root.resolve("control-plane/" + cluster + "/" + folder))) {
            return files.sorted().toList();
        }
    }
}

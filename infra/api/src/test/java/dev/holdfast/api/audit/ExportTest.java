package dev.holdfast.api.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.api.json.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPOutputStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

final class ExportTest {
    private static final int COUNT = 6;
    private static final List<LogEntry> LOG = log(Json.write(Map.of("note", "größe \"a\"\n")));
    private static final List<String> LINES =
            new String(export(LOG), UTF_8).lines().toList();

    @Test
    void aLineKeepsItsSpelling() {
        assertThat(LINES.get(0)).matches(Pattern.quote("""
                {"position":1,"id":"evt-1","type":"dev.holdfast.operation.started.v1","aggregateType":"volume","aggregateId":"vol-1",\
                "sequence":0,"time":"1970-01-01T00:00:01.001Z","metadata":{"actor":"admin"},\
                "data":{"note":"größe \\"a\\"\\n"},"hash":\"""") + "[0-9a-f]{64}\",\"last\":6}");
    }

    @Property(seed = "1", tries = 200)
    void anyStoredBytesComeBackAsTheyWere(@ForAll byte[] junk, @ForAll String text) {
        for (byte[] payload : List.of(
                junk,
                Json.write(Map.of("note", text + Character.toString(0x1f600))),
                "{ \"a\" :\n1.10}".getBytes(UTF_8))) {
            assertThat(read(export(log(payload)))).usingRecursiveComparison().isEqualTo(log(payload));
        }
    }

    @Test
    void theWaysInWhichFilesAreSavedChangeNothing() throws IOException {
        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (GZIPOutputStream out = new GZIPOutputStream(zipped)) {
            out.write(export(LOG));
        }
        assertThat(List.of(
                        zipped.toByteArray(),
                        (Character.toString(0xfeff) + String.join("\r\n", LINES) + "\r\n\r\n").getBytes(UTF_8),
                        String.join("\r", LINES).getBytes(UTF_8),
                        String.join("\r\n", LINES).getBytes(UTF_16),
                        String.join(" \n\n", LINES)
                                .replace("\":", "\": ")
                                .replace("ö", "\\u00f6")
                                .getBytes(UTF_8)))
                .allSatisfy(saved ->
                        assertThat(read(saved)).usingRecursiveComparison().isEqualTo(LOG));
    }

    @Test
    void anExportCutAtAnyByteIsRefusedAtThatLine() {
        byte[] whole = export(LOG);
        for (int length = 0; length < whole.length - 1; length++) {
            long wholeLines = new String(whole, 0, length + 1, UTF_8)
                    .chars()
                    .filter(c -> c == '\n')
                    .count();
            assertThat(refusal(Arrays.copyOf(whole, length)))
                    .as("cut at %d", length)
                    .hasMessageStartingWith("Line " + (wholeLines + 1) + ":");
        }
    }

    @Test
    void anyChangedDigitIsNoticedAtItsLine() {
        String line = LINES.get(3);
        for (Matcher digit = Pattern.compile("\\d").matcher(line); digit.find(); ) {
            List<String> lines = new ArrayList<>(LINES);
            lines.set(
                    3,
                    line.substring(0, digit.start())
                            + (digit.group().equals("7") ? "8" : "7")
                            + line.substring(digit.end()));
            assertThat(refusal(lines)).as(lines.get(3)).hasMessageStartingWith("Line 4:");
        }
    }

    @Property(seed = "1")
    void theFirstAlteredRemovedOrReorderedEventIsNamed(@ForAll @IntRange(max = COUNT - 2) int index) {
        List<String> altered = new ArrayList<>(LINES);
        altered.set(index, LINES.get(index).replace("admin", "other"));
        List<String> removed = new ArrayList<>(LINES);
        removed.remove(index);
        List<String> reordered = new ArrayList<>(LINES);
        Collections.swap(reordered, index, COUNT - 1);

        Map.of("was altered", altered, "was removed", removed, "was reordered", reordered)
                .forEach((damage, lines) -> assertThat(refusal(lines))
                        .hasMessageStartingWith("Line " + (index + 1) + ": The event at position " + (index + 1) + " ")
                        .hasMessageContaining(damage));
    }

    @Test
    void whatIsNoExportGetsAMessageThatSaysWhy() {
        assertThat(refusal(String.join("\n", LINES).getBytes(ISO_8859_1)))
                .hasMessageStartingWith("Line 1: The event at position 1");
        assertThat(refusal(List.of("[]"))).hasMessageContaining("not a JSON object");
        assertThat(refusal(List.of("{\"items\": []}"))).hasMessageContaining("'items'");
        assertThat(refusal(List.of(LINES.get(0).replace("1970-01-01", "1970-02-30"))))
                .hasMessageContaining("'1970-02-30T");
        assertThat(refusal(List.of("x".repeat(9 << 20)))).hasMessageContaining("8 MiB");
    }

    private static BadExportException refusal(List<String> lines) {
        return refusal(String.join("\r\n", lines).getBytes(UTF_8));
    }

    private static BadExportException refusal(byte[] export) {
        return catchThrowableOfType(BadExportException.class, () -> read(export));
    }

    private static List<LogEntry> read(byte[] export) {
        List<LogEntry> entries = new ArrayList<>();
        new ExportReader(new ByteArrayInputStream(export)).forEach(entries::add);
        return entries;
    }

    private static byte[] export(List<LogEntry> log) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try {
            for (LogEntry entry : log) {
                new ExportLine(entry, log.size()).writeTo(out);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static List<LogEntry> log(byte[] payload) {
        List<LogEntry> log = new ArrayList<>();
        byte[] hash = {};
        for (long position = 1; position <= COUNT; position++) {
            hash = entry(position, payload, hash).chain(hash, position);
            log.add(entry(position, payload, hash));
        }
        return log;
    }

    private static LogEntry entry(long position, byte[] payload, byte[] hash) {
        return new LogEntry(
                position,
                "evt-" + position,
                "volume",
                "vol-1",
                position - 1,
                Instant.ofEpochMilli(1001 * position),
                "operation.started",
                "1",
                payload,
                "{\"actor\":\"admin\"}".getBytes(UTF_8),
                hash);
    }
}

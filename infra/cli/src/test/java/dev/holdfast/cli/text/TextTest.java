package dev.holdfast.cli.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.refusal.RefusedException;
import java.io.IOException;
import java.time.Duration;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;

class TextTest {
    @Property(seed = "1")
    void unitsAddUp(
            @ForAll @IntRange(max = 999) int hours,
            @ForAll @IntRange(max = 999) int minutes,
            @ForAll @IntRange(max = 99_999) int millis) {
        assertThat(Durations.parse(hours + "h" + minutes + "M" + millis + "ms"))
                .isEqualTo(Duration.ofHours(hours).plusMinutes(minutes).plusMillis(millis));
    }

    @Property(seed = "2")
    void aPrintedDurationReadsBackNearlyTheSame(@ForAll @LongRange(max = 31_536_000_000L) long millis) {
        long read = Durations.parse(Durations.format(Duration.ofMillis(millis))).toMillis();

        assertThat(read).isBetween(millis - Math.max(999, millis / 24), millis);
    }

    @Property(seed = "3")
    void anyTextIsADurationOrIsRefused(@ForAll @Chars({'0', '9', '.', '-', 'm', 's', 'h', 'd', ' ', '$'}) String text) {
        try {
            assertThat(Durations.parse(text)).isBetween(Duration.ZERO, Duration.ofDays(365));
        } catch (RefusedException e) {
            assertThat(e.refusal().hint()).contains("30s");
        }
    }

    @Property(seed = "4")
    void anAssignmentKeepsAnyValue(@ForAll String value) {
        assertThat(Assignment.parse("key=" + value)).isEqualTo(new Assignment("key", value));
    }

    @Property(seed = "5")
    void escapedJsonHasNoControlCodesAndMeansTheSame(@ForAll String text) throws IOException {
        String printed = Terminal.printable(Json.text(text));

        assertThat(printed).doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
        assertThat(Json.MAPPER.readValue(printed, String.class)).isEqualTo(text);
    }

    @Property(seed = "6", tries = 60)
    void aQuotedWordSurvivesTheShell(@ForAll @Chars({'a', ' ', '\'', '"', '$', '\\', '*', '~', '\n', '#'}) String word)
            throws IOException {
        Process shell = new ProcessBuilder("sh", "-c", "printf '<%s>' " + ShellWords.quote(word)).start();

        assertThat(shell.getInputStream()).hasBinaryContent(("<" + word + ">").getBytes(UTF_8));
    }
}

package dev.holdfast.server.http.common;

import static dev.holdfast.server.http.common.Refusals.refused;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import java.net.URLEncoder;
import java.time.Duration;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ParametersTest {
    @ParameterizedTest
    @CsvSource({
        ", 0",
        "0, 0",
        "30, 30000",
        "30s, 30000",
        "' 30 S ', 30000",
        "500ms, 500",
        "1.5s, 1500",
        "1m30s, 90000",
        "10m, 600000",
        "0.1h, 360000"
    })
    void aWaitIsSecondsOrPartsWithUnits(String given, long millis) {
        assertThat(Parameters.wait(given)).isEqualTo(Duration.ofMillis(millis));
    }

    @ParameterizedTest
    @ValueSource(strings = {"true", "-1s", "s", "1m30", "30sx", "1..2", "1,5s", "601s", "1h", "99999999999999999999s"})
    void anyOtherWaitIsRefusedWithAnExample(String given) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> Parameters.wait(given)))
                .contains(given, "30s");
    }

    @Property(seed = "1", tries = 200)
    void thePartsOfAWaitAddUp(
            @ForAll @IntRange(max = 8) int minutes,
            @ForAll @IntRange(max = 99) int seconds,
            @ForAll @IntRange(max = 9999) int millis) {
        assertThat(Parameters.wait(minutes + "m" + seconds + "s" + millis + "ms"))
                .isEqualTo(Duration.ofMinutes(minutes).plusSeconds(seconds).plusMillis(millis));
    }

    @ParameterizedTest
    @CsvSource({", 100", "1, 1", "1000, 1000", "999999999999, 1000"})
    void aLimitHasADefaultAndACeiling(String given, int limit) {
        assertThat(Parameters.limit(given)).isEqualTo(limit);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-1", "1.5", "ten", "9999999999999999999"})
    void aLimitOrAPositionIsAWholeNumber(String given) {
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> Parameters.limit(given)))
                .startsWith("limit");
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> Parameters.position(given)))
                .startsWith("after");
    }

    @Test
    void aCursorAmongNamesIgnoresLetterCaseAndTakesNoControlCharacters() {
        assertThat(Parameters.afterName("Data")).isEqualTo("data");
        refused(RefusalCode.INVALID_VALUE, () -> Parameters.afterName("a\0"));
    }

    @Provide
    Arbitrary<String> reasons() {
        return Arbitraries.strings()
                .alpha()
                .withChars(" +%'\"öß€")
                .ofMaxLength(50)
                .map(text -> "<" + text + ">");
    }

    @Property(seed = "1", tries = 200)
    void aReasonReadsTheSameSentPlainOrEncoded(@ForAll("reasons") String reason) {
        assertThat(Parameters.reason(new String(reason.getBytes(UTF_8), ISO_8859_1)))
                .isEqualTo(reason);
        assertThat(Parameters.reason(
                        "utf-8''" + URLEncoder.encode(reason, UTF_8).replace("+", "%20")))
                .isEqualTo(reason);
    }

    @Test
    void aReasonIsOneLineOfLimitedLength() {
        assertThat(Parameters.reason("UTF-8''a%0D%0Ab%00")).isEqualTo("a b");
        assertThat(Parameters.reason(" ")).isNull();
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> Parameters.reason("r".repeat(1001))))
                .contains("1000");
        assertThat(refused(RefusalCode.INVALID_VALUE, () -> Parameters.reason("UTF-8''100%")))
                .contains("hex");
    }
}

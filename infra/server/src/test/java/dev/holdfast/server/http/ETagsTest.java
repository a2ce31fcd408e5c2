package dev.holdfast.server.http;

import static dev.holdfast.server.http.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ETagsTest {
    private static final VolumeId VOLUME = new VolumeId("vol-aaaaaaaaaaaaaaaaaaaa");

    @Property(seed = "1", tries = 100)
    void anETagPinsItsRevisionEvenWeakenedByAProxyOrUnquotedByAShell(@ForAll @LongRange(max = 1L << 59) long revision) {
        String tag = ETags.of(VOLUME, revision);

        assertThat(List.of(tag, "W/" + tag, tag.replace("\"", ""), tag + "\r"))
                .allSatisfy(sent -> assertThat(ETags.precondition(sent, VOLUME)).isEqualTo(new Precondition(revision)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", "\"vol-aaaaaaaaaaaaaaaaaaaa\"", "VOL-AAAAAAAAAAAAAAAAAAAA"})
    void anIdOrAStarPinsNoRevisionButNeedsSomethingThere(String sent) {
        assertThat(ETags.precondition(sent, VOLUME)).isEqualTo(Precondition.NONE);
        assertThat(refused(RefusalCode.PRECONDITION_FAILED, () -> ETags.precondition(sent, null)))
                .contains("nothing");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\"vol-bbbbbbbbbbbbbbbbbbbb:1\"",
                "\"1\"",
                "\"\"",
                "vol-aaaaaaaaaaaaaaaaaaaa:",
                "vol-aaaaaaaaaaaaaaaaaaaa:99999999999999999999"
            })
    void anythingElseFailsAndNamesWhatIsThere(String sent) {
        assertThat(refused(RefusalCode.PRECONDITION_FAILED, () -> ETags.precondition(sent, VOLUME)))
                .contains("this is " + VOLUME);
    }
}

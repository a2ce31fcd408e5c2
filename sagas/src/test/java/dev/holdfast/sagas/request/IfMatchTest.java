package dev.holdfast.sagas.request;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.volume.Precondition;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class IfMatchTest {
    private static final VolumeId VOLUME = new VolumeId("vol-aaaaaaaaaaaaaaaaaaaa");

    @Property(seed = "1", tries = 100)
    void anETagPinsItsRevisionEvenWeakenedByAProxyOrUnquotedByAShell(@ForAll @LongRange(max = 1L << 59) long revision) {
        String tag = IfMatch.etag(VOLUME, revision);

        assertThat(List.of(tag, "W/" + tag, tag.replace("\"", ""), tag + "\r"))
                .allSatisfy(sent -> assertThat(new IfMatch(sent).on(VOLUME)).isEqualTo(new Precondition(revision)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"*", "\"vol-aaaaaaaaaaaaaaaaaaaa\"", "VOL-AAAAAAAAAAAAAAAAAAAA"})
    void anIdOrAStarPinsNoRevisionButNeedsSomethingThere(String sent) {
        assertThat(new IfMatch(sent).on(VOLUME)).isEqualTo(Precondition.NONE);
        assertThat(failure(() -> new IfMatch(sent).on(null))).contains("nothing");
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
        assertThat(failure(() -> new IfMatch(sent).on(VOLUME))).contains("this is " + VOLUME);
    }

    private static String failure(ThrowingCallable attempt) {
        RefusedException failure = catchThrowableOfType(RefusedException.class, attempt);
        assertThat(failure.refusal().code()).isEqualTo(RefusalCode.PRECONDITION_FAILED);
        return failure.getMessage();
    }
}

package dev.holdfast.commands.value;

import static dev.holdfast.commands.refusal.Refusals.refused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.refusal.RefusalCode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class NamesTest {
    @Provide
    Arbitrary<String> names() {
        return Arbitraries.strings()
                .alpha()
                .numeric()
                .withChars(".-")
                .ofMaxLength(61)
                .map(middle -> "a" + middle + "9");
    }

    @Property(seed = "1", tries = 200)
    void letterCaseAndSurroundingSpaceDoNotMatter(@ForAll("names") String name) {
        assertThat(new VolumeName(" " + name.toUpperCase(Locale.ROOT) + "\r\n").value())
                .isEqualTo(name.toLowerCase(Locale.ROOT));
    }

    @Property(seed = "1", tries = 300)
    void noOtherCharacterPassesInsideAName(@ForAll char other) {
        String name = "a" + (String.valueOf(other).matches("[a-zA-Z0-9.-]") ? '/' : other) + "b";

        assertThat(refused(RefusalCode.INVALID_NAME, () -> new NodeName(name))).contains("node name");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", ".", "..", "-a", "a-", "a_b", "a:b", "\u212Aelvin"})
    void aNameStartsAndEndsWithAnAsciiLetterOrDigit(String name) {
        assertThat(refused(RefusalCode.INVALID_NAME, () -> new VolumeName(name)))
                .contains("volume name");
    }

    @Test
    void aNameHasAtMost63Characters() {
        assertThat(new VolumeName("a".repeat(63)).value()).hasSize(63);
        assertThat(refused(RefusalCode.INVALID_NAME, () -> new VolumeName("a".repeat(64))))
                .contains("63");
    }

    @Property(seed = "1", tries = 100)
    void theOrderAndRepeatsOfTagsDoNotMatter(@ForAll("tagLists") List<Tag> tags, @ForAll Random random) {
        List<Tag> retyped = new ArrayList<>(tags);
        retyped.addAll(tags);
        Collections.shuffle(retyped, random);

        assertThat(Tag.normalise(retyped))
                .isEqualTo(Tag.normalise(tags))
                .hasSameElementsAs(tags)
                .doesNotHaveDuplicates();
    }

    @Provide
    Arbitrary<List<Tag>> tagLists() {
        return names().map(Tag::new).list().ofMinSize(1).ofMaxSize(Tag.MAX_COUNT / 2);
    }

    @Test
    void tooManyTagsOrANullOneAreRefused() {
        List<Tag> many = IntStream.rangeClosed(0, Tag.MAX_COUNT)
                .mapToObj(n -> new Tag("t" + n))
                .toList();

        refused(RefusalCode.INVALID_VALUE, () -> Tag.normalise(many));
        refused(RefusalCode.INVALID_VALUE, () -> Tag.normalise(Arrays.asList(new Tag("ssd"), null)));
    }
}

package dev.holdfast.commands.refusal;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

final class RefusalTest {
    @Property(seed = "1", tries = 300)
    void quotedInputIsShortAndHasNoControlCharacters(@ForAll @StringLength(max = 300) String input) {
        assertThat(Refusal.quote(input)).hasSizeLessThanOrEqualTo(85).doesNotContainPattern("[\\p{Cc}\\p{Cf}]");
    }

    @Test
    void cuttingInputShortLeavesNoHalfOfACharacter() {
        assertThat(Refusal.quote("a".repeat(79) + Character.toString(0x1F4BE))).endsWith("a?...'");
    }
}

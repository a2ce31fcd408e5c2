package dev.holdfast.api.audit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.commands.refusal.RefusedException;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

final class DigestTest {
    @Property(seed = "1", tries = 100)
    void itReadsBackInAnyCaseAndSpacingButNotCutOrExtended(
            @ForAll @LongRange(min = 1, max = 1L << 59) long position, @ForAll @Size(32) byte[] hash) {
        Digest digest = new Digest(position, HexFormat.of().formatHex(hash));
        String text = digest.toString();

        assertThat(List.of(
                        text,
                        text.toUpperCase(Locale.ROOT),
                        Character.toString(0xfeff) + text.replace(":", ": ") + "\r\n"))
                .map(Digest::parse)
                .containsOnly(digest);
        for (String wrong : List.of(
                text.substring(0, text.length() - 1), text + "0", "-" + text, digest.hash(), "0:" + digest.hash())) {
            assertThatThrownBy(() -> Digest.parse(wrong))
                    .isInstanceOf(RefusedException.class)
                    .hasMessageContaining("is not a digest");
        }
    }
}

package dev.holdfast.api.audit;

import dev.holdfast.api.http.LogEntry;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A position and the hash chain up to it. Kept where the database's writers cannot reach, it shows a log that was rewritten or cut short. */
public record Digest(long position, String hash) {
    private static final Pattern FORM = Pattern.compile("([1-9]\\d{0,17}):([0-9a-f]{64})");

    public static Digest of(LogEntry entry) {
        return new Digest(entry.position(), HexFormat.of().formatHex(entry.hash()));
    }

    public static Digest parse(String text) {
        Matcher form = FORM.matcher(text.replaceAll("[\\h\\v\\p{Cf}]", "").toLowerCase(Locale.ROOT));
        if (!form.matches()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(text) + " is not a digest.",
                    "Give it as 'holdfast audit digest' printed it: a position, a colon and 64 hex digits.");
        }
        return new Digest(Long.parseLong(form.group(1)), form.group(2));
    }

    @Override
    public String toString() {
        return position + ":" + hash;
    }
}

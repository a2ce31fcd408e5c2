package dev.holdfast.commands.value;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Locale;
import java.util.regex.Pattern;

/** The rule for names. They are labels for people, so letter case and surrounding space do not matter. */
final class Names {
    private static final int MAX_LENGTH = 63;
    private static final Pattern VALID = Pattern.compile("[a-zA-Z0-9]([a-zA-Z0-9.-]*[a-zA-Z0-9])?");

    private Names() {}

    static String check(String what, String text) {
        String name = text.strip();
        if (name.length() > MAX_LENGTH || !VALID.matcher(name).matches()) {
            throw RefusalCode.INVALID_NAME.exception(
                    Refusal.quote(text) + " is not a valid " + what + " name.",
                    "Use 1 to " + MAX_LENGTH
                            + " letters, digits, '-' and '.', starting and ending with a letter or digit.");
        }
        return name.toLowerCase(Locale.ROOT);
    }
}

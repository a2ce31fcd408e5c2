package dev.holdfast.cli.text;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;

/** A {@code key=value} argument. The value may be empty, and may contain {@code =}. */
public record Assignment(String key, String value) {
    public static Assignment parse(String text) {
        int equals = text.indexOf('=');
        if (equals < 1) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(text) + " is not an assignment.", "Write it as key=value.");
        }
        return new Assignment(text.substring(0, equals), text.substring(equals + 1));
    }
}

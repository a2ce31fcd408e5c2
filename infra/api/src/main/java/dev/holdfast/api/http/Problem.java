package dev.holdfast.api.http;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;

/** A refusal, as {@code application/problem+json}. {@code code} is a string so that a client can read codes newer than itself. */
public record Problem(String title, int status, String code, String detail, String hint, boolean retryable) {
    public static Problem of(Refusal refusal) {
        RefusalCode code = refusal.code();
        String name = TypeNames.spell(code);
        String title = Character.toUpperCase(name.charAt(0)) + name.substring(1).replace('-', ' ');
        return new Problem(title, code.status(), name, refusal.detail(), refusal.hint(), code.retryable());
    }

    public boolean is(RefusalCode other) {
        return code.equals(TypeNames.spell(other));
    }
}

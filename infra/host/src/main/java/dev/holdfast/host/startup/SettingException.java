package dev.holdfast.host.startup;

import dev.holdfast.commands.refusal.RefusedException;
import java.util.function.Supplier;

/** A setting keeps a program from starting. The message is one line, and names the setting. */
public final class SettingException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public SettingException(String message) {
        super(message);
    }

    public SettingException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Reads a flag's value, and names the flag if the value is refused. */
    public static <T> T naming(String flag, Supplier<T> read) {
        try {
            return read.get();
        } catch (RefusedException e) {
            throw new SettingException(flag + ": " + e.getMessage(), e);
        }
    }
}

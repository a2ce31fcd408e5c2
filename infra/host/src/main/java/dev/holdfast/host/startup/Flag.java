package dev.holdfast.host.startup;

import java.util.Locale;

/** A program's flag, such as {@code --data-dir}. A switch takes no value. */
public record Flag(String name, boolean isSwitch, boolean repeatable) {
    /** Its spelling in the environment. */
    public String variable() {
        return Variables.PREFIX + key().toUpperCase(Locale.ROOT).replace('-', '_');
    }

    /** Its spelling in a settings file. */
    String key() {
        return name.substring(2);
    }
}

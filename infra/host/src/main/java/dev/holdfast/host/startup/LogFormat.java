package dev.holdfast.host.startup;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.stream.Stream;

/** How the server and the agent write their logs. */
public enum LogFormat {
    TEXT,
    JSON;

    public static final String FLAG = "--log-format";
    public static final String HELP = "text, or json for one object a line.";

    public static LogFormat parse(String text) {
        return Stream.of(values())
                .filter(format -> format.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(text) + " is not a format.", "Give text or json."));
    }
}

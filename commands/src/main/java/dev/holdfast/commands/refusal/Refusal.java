package dev.holdfast.commands.refusal;

/** A "no", with its cause in {@code detail} and what to do next in {@code hint}. */
public record Refusal(RefusalCode code, String detail, String hint) {
    private static final int QUOTED_LENGTH = 80;

    public RefusedException exception() {
        return new RefusedException(this);
    }

    /** Somebody's input, made short and free of control characters so that it is safe in a terminal or a log. */
    public static String quote(String input) {
        String shown = input.length() > QUOTED_LENGTH ? input.substring(0, QUOTED_LENGTH) + "..." : input;
        return "'" + shown.replaceAll("[\\p{Cc}\\p{Cf}\\p{Cs}]", "?") + "'";
    }
}

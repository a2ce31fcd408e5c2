package dev.holdfast.commands.value;

import java.util.Locale;

/** Who sent a command: {@code admin}, {@code token:<name>}, {@code oidc:<subject>}, {@code node:<name>}, or {@code holdfast} itself. */
public record Actor(String value) implements Text {
    public static final Actor HOLDFAST = new Actor("holdfast");

    public static final Actor ADMIN = new Actor("admin");
    private static final String OIDC = "oidc:";

    public static Actor of(TokenName token) {
        return new Actor("token:" + token);
    }

    public static Actor ofSubject(String subject) {
        return new Actor(OIDC + subject);
    }

    /** As someone typed it. Letter case matters only in a subject, where two people may differ by nothing else. */
    public static Actor parse(String given) {
        String text = given.strip();
        return text.regionMatches(true, 0, OIDC, 0, OIDC.length())
                ? ofSubject(text.substring(OIDC.length()))
                : new Actor(text.toLowerCase(Locale.ROOT));
    }

    public static Actor of(NodeName node) {
        return new Actor("node:" + node);
    }

    /** Whether it is a caller of the API, and neither Holdfast nor an agent. */
    public boolean isPerson() {
        return !equals(HOLDFAST) && !value.startsWith("node:");
    }

    @Override
    public String toString() {
        return value;
    }
}

package dev.holdfast.server.support;

import java.util.regex.Pattern;

/** Keeps a token that was typed in the wrong place out of the log, from which nothing can be removed. */
public final class Redaction {
    private static final String MARK = "[redacted]";
    private static final String JWT = "eyJ[\\w-]{10,}+(\\.[\\w-]++){0,2}";

    /** The form of the admin token that the chart makes. */
    private static final String WORD = "(?<!\\p{Alnum})\\p{Alnum}{48}(?!\\p{Alnum})";

    private static final Pattern TOKEN =
            Pattern.compile("(?<!\\p{XDigit})\\p{XDigit}{48}(?!\\p{XDigit})|" + WORD + "|" + JWT);

    /** Also a node's credential, a token that runs into other text, and one that a quotation has cut short. */
    private static final Pattern SUSPECT =
            Pattern.compile("\\p{XDigit}{48,}|\\p{XDigit}{8,}(?=\\.\\.\\.)|" + WORD + "|" + JWT);

    private Redaction() {}

    public static boolean hasToken(String text) {
        return TOKEN.matcher(text).find();
    }

    /** For what people mean to record, in which a checksum or a commit's ID has to stay. */
    public static String ofTokens(String text) {
        return TOKEN.matcher(text).replaceAll(MARK);
    }

    /** For what is recorded of a mistake. */
    public static String ofAnySecret(String text) {
        return SUSPECT.matcher(text).replaceAll(MARK);
    }
}

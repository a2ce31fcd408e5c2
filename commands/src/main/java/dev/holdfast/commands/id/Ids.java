package dev.holdfast.commands.id;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.security.SecureRandom;
import java.util.Locale;
import java.util.random.RandomGenerator;

/** The source of new IDs, passed into rules so that a seed can replay them. An ID is a prefix and 100 random bits. */
public final class Ids {
    private static final String ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
    private static final int LENGTH = 20;
    private static final boolean[] IN_ALPHABET = new boolean['z' + 1];

    static {
        ALPHABET.chars().forEach(letter -> IN_ALPHABET[letter] = true);
    }

    private final RandomGenerator random;

    public Ids(RandomGenerator random) {
        this.random = random;
    }

    public static Ids secure() {
        return new Ids(new SecureRandom());
    }

    String next(String prefix) {
        byte[] bytes = new byte[LENGTH];
        random.nextBytes(bytes);
        StringBuilder id = new StringBuilder(prefix).append('-');
        for (byte b : bytes) {
            id.append(ALPHABET.charAt(b & 31));
        }
        return id.toString();
    }

    /** IDs become file, socket and export names, so nothing outside the alphabet may pass. */
    static String check(String prefix, String text) {
        String id = text.strip().toLowerCase(Locale.ROOT);
        boolean valid = id.length() == prefix.length() + 1 + LENGTH
                && id.startsWith(prefix)
                && id.charAt(prefix.length()) == '-';
        for (int i = prefix.length() + 1; valid && i < id.length(); i++) {
            valid = id.charAt(i) < IN_ALPHABET.length && IN_ALPHABET[id.charAt(i)];
        }
        if (!valid) {
            throw RefusalCode.INVALID_ID.exception(
                    Refusal.quote(text) + " is not an ID of the form " + prefix + "-<" + LENGTH
                            + " letters and digits>.",
                    "Copy the whole ID from the listing that showed it.");
        }
        return id;
    }
}

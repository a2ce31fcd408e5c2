package dev.holdfast.host.startup;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the word that was probably meant. */
public final class Spelling {
    private static final int MOST_EDITS = 2;
    private static final int LONGEST = 100;

    private Spelling() {}

    public static Optional<String> nearest(String typed, Collection<String> known) {
        return typed.length() > LONGEST
                ? Optional.empty()
                : known.stream()
                        .sorted()
                        .min(Comparator.comparingInt(word -> edits(typed, word)))
                        .filter(word -> edits(typed, word) <= MOST_EDITS);
    }

    /** Whether at most one letter is wrong, missing or extra, or two are swapped. Two edits can make another word, as HOME of HOST. */
    static boolean isSlipFor(String typed, String word) {
        int at = Arrays.mismatch(typed.toCharArray(), word.toCharArray());
        return edits(typed, word) <= 1
                || (at + 2 <= word.length()
                        && typed.equals(word.substring(0, at)
                                + word.charAt(at + 1)
                                + word.charAt(at)
                                + word.substring(at + 2)));
    }

    private static int edits(String from, String to) {
        int[] above = IntStream.rangeClosed(0, to.length()).toArray();
        for (int i = 0; i < from.length(); i++) {
            int[] row = new int[above.length];
            row[0] = i + 1;
            for (int j = 0; j < to.length(); j++) {
                row[j + 1] = Math.min(
                        above[j] + (from.charAt(i) == to.charAt(j) ? 0 : 1), Math.min(above[j + 1], row[j]) + 1);
            }
            above = row;
        }
        return above[to.length()];
    }
}

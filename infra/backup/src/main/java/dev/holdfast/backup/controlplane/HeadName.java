package dev.holdfast.backup.controlplane;

import dev.holdfast.api.audit.Digest;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says which log a head is of, and how far it goes, without being read. So no head is ever overwritten by that of another history. */
record HeadName(int generation, Digest end) {
    static final Comparator<HeadName> AGE = Comparator.comparingInt(HeadName::generation)
            .thenComparingLong(name -> name.end().position())
            .thenComparing(name -> name.end().hash());

    private static final Pattern FORM = Pattern.compile("heads/(\\d{1,9})-(\\d{1,18})-([0-9a-f]{64})");

    /** The heads among these names, newest first. */
    static List<HeadName> among(Collection<String> names) {
        return names.stream()
                .map(FORM::matcher)
                .filter(Matcher::matches)
                .map(form -> new HeadName(
                        Integer.parseInt(form.group(1)), new Digest(Long.parseLong(form.group(2)), form.group(3))))
                .sorted(AGE.reversed())
                .toList();
    }

    @Override
    public String toString() {
        return "heads/" + generation + "-" + end.position() + "-" + end.hash();
    }
}

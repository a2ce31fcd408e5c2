package dev.holdfast.commands.value;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A release's version. */
public record Version(String value) implements Text, Comparable<Version> {
    private static final Pattern FORM = Pattern.compile("[vV]?(\\d{1,6})\\.(\\d{1,6})\\.(\\d{1,6})");

    public Version {
        Matcher parts = FORM.matcher(value.strip());
        if (!parts.matches()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(value) + " is not a version.", "Give all three numbers, as in 1.4.0.");
        }
        value = Integer.parseInt(parts.group(1)) + "." + Integer.parseInt(parts.group(2)) + "."
                + Integer.parseInt(parts.group(3));
    }

    /** Empty for a program that was not built as a release. */
    public static Optional<Version> of(String text) {
        return FORM.matcher(text.strip()).matches() ? Optional.of(new Version(text)) : Optional.empty();
    }

    /** A later patch, or the next minor version. The one after a major version's last is the next major's first. */
    public boolean leadsTo(Version next) {
        return compareTo(next) < 0
                && (major() == next.major()
                        ? next.minor() - minor() <= 1
                        : next.major() == major() + 1 && next.minor() == 0);
    }

    /** Whether a server of one version and an agent of the other work together. */
    public boolean worksWith(Version other) {
        return equals(other) || leadsTo(other) || other.leadsTo(this);
    }

    public int major() {
        return part(0);
    }

    public int minor() {
        return part(1);
    }

    private int part(int index) {
        return Integer.parseInt(value.split("\\.", -1)[index]);
    }

    @Override
    public int compareTo(Version other) {
        return Comparator.comparingInt(Version::major)
                .thenComparingInt(Version::minor)
                .thenComparingInt(version -> version.part(2))
                .compare(this, other);
    }

    @Override
    public String toString() {
        return value;
    }
}

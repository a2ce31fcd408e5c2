package dev.holdfast.system.benchmark;

import java.io.PrintStream;
import java.util.Locale;

/** Prints each figure beside its target. */
final class Report {
    private final PrintStream out;
    private boolean allMet = true;

    Report(PrintStream out) {
        this.out = out;
    }

    void atMost(String what, double value, double target, String unit, String detail) {
        line(what, value, "at most", target, unit, value <= target, detail);
    }

    void atLeast(String what, double value, double target, String unit, String detail) {
        line(what, value, "at least", target, unit, value >= target, detail);
    }

    /** For a time that has no target. */
    void beside(String what, Samples times, String baseline, Samples baselineTimes) {
        out.printf(
                Locale.ROOT,
                "%-36s %7.2f x   %s / %s %s%n",
                what,
                times.median() / baselineTimes.median(),
                times,
                baseline,
                baselineTimes);
    }

    void skipped(String what, String why) {
        out.printf(Locale.ROOT, "%-36s skipped. %s%n", what, why);
    }

    boolean allMet() {
        return allMet;
    }

    private void line(String what, double value, String bound, double target, String unit, boolean met, String detail) {
        allMet &= met;
        out.printf(
                Locale.ROOT,
                "%-36s %7.2f %-2s  %-6s %-18s %s%n",
                what,
                value,
                unit,
                met ? "met" : "MISSED",
                String.format(Locale.ROOT, "%s %.1f", bound, target),
                detail);
    }
}

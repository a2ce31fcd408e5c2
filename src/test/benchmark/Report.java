package benchmark;

import java.io.PrintStream;
import java.math.BigDecimal;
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

    /** For two short times, in seconds. */
    void timeAtMost(String what, double time, double baseline, double target) {
        atMost(what, time / baseline, target, "x", text("%.2f ms / %.2f ms", time * 1e3, baseline * 1e3));
    }

    /** For a figure that has no target. */
    void figure(String what, double value, String unit, String detail) {
        out.println(text("%-36s %7.2f %-2s  %s", what, value, unit, detail));
    }

    /** For what explains the figure before it. */
    void note(String what, String detail) {
        out.println(text("%-36s %s", what, detail));
    }

    static String text(String format, Object... values) {
        return String.format(Locale.ROOT, format, values);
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
        allMet = false;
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
                bound + " " + BigDecimal.valueOf(target).stripTrailingZeros().toPlainString(),
                detail);
    }
}

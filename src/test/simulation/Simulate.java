package simulation;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code scripts/simulate}. */
@CommandLine.Command(
        name = "scripts/simulate",
        mixinStandardHelpOptions = true,
        description = "Runs the deterministic simulation, and stops at the first seed that breaks a promise.")
public final class Simulate implements Callable<Integer> {
    @Option(names = "--from", description = "The first seed (default: 1).")
    long from = 1;

    @Option(names = "--seeds", description = "How many seeds to run (default: 1000, or as many as fit in --minutes).")
    Long seeds;

    @Option(names = "--minutes", description = "Stop after this long.")
    Double minutes;

    @Option(names = "--seed", description = "Replay this one seed, and print its whole history.")
    Long seed;

    @Option(
            names = "--without-guards",
            description =
                    "Take out each guard in turn, in a scratch copy, and report how many seeds it takes to notice.")
    boolean withoutGuards;

    public static void main(String... args) {
        System.exit(new CommandLine(new Simulate()).execute(args));
    }

    @Override
    public Integer call() throws IOException {
        if (withoutGuards) {
            return Guards.report(System.out) ? 0 : 1;
        }
        if (seed != null) {
            return show(Simulation.run(seed), Integer.MAX_VALUE);
        }
        long count = seeds != null ? seeds : minutes == null ? 1000 : Long.MAX_VALUE;
        long started = System.nanoTime();
        Map<String, Long> totals = new TreeMap<>();
        long done = 0;
        for (; done < count && (minutes == null || System.nanoTime() - started < minutes * 60e9); done++) {
            Simulation.Result result = Simulation.run(from + done);
            if (result.violation() != null) {
                return show(result, 60);
            }
            result.world().counts.forEach((what, times) -> totals.merge(what, (long) times, Long::sum));
        }
        totals.forEach((what, times) -> System.out.printf(Locale.ROOT, "%,12d  %s%n", times, what));
        System.out.printf(
                Locale.ROOT,
                "%,d seeds from %d in %d s kept every promise.%n",
                done,
                from,
                (System.nanoTime() - started) / 1_000_000_000);
        return 0;
    }

    static String describe(Simulation.Result result, int lines) {
        List<String> history = result.world().history();
        return String.join("\n", history.subList(Math.max(0, history.size() - lines), history.size()))
                + "\nSeed " + result.seed()
                + (result.violation() == null ? " kept every promise." : " broke " + result.violation())
                + "\nReplay it with: scripts/simulate --seed " + result.seed();
    }

    private static int show(Simulation.Result result, int lines) {
        System.out.println(describe(result, lines));
        return result.violation() == null ? 0 : 1;
    }
}

package dev.holdfast.cli.demo;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.text.ShellWords;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Tells what the demo does, and ends it at the first check that fails. */
final class Narrator {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(100);

    private final Context context;
    private final Instant started = Instant.now();
    private int chapters;
    private int checks;

    Narrator(Context context) {
        this.context = context;
    }

    void chapter(String title) {
        context.terminal().tell("");
        context.terminal().tell(++chapters + ". " + title);
    }

    void say(String line) {
        context.terminal().tell("   " + line);
    }

    void check(boolean holds, String claim) {
        if (!holds) {
            throw failed("it is not true that " + claim);
        }
        checks++;
        say("ok: " + claim);
    }

    /** A check of something that takes a moment to come true. */
    void checkSoon(BooleanSupplier holds, String claim) {
        check(context.stop().poll(TIMEOUT, POLL_INTERVAL, holds), claim);
    }

    <T> T await(String what, Supplier<Optional<T>> look) {
        Deadline deadline = Deadline.in(TIMEOUT);
        while (!deadline.passed()) {
            Optional<T> found = look.get();
            if (found.isPresent()) {
                return found.get();
            }
            context.stop().pause(POLL_INTERVAL);
        }
        throw failed("it waited " + Durations.format(TIMEOUT) + " for " + what);
    }

    void conclude() {
        context.terminal().tell("");
        context.terminal()
                .tell("All " + checks + " checks passed in " + Durations.since(started)
                        + ", and the temporary cluster is gone. For one that stays: "
                        + ShellWords.quote(context.launcher()) + " up");
    }

    static Failure failed(String why) {
        return Failure.failed("The demo failed: " + why + ".");
    }
}

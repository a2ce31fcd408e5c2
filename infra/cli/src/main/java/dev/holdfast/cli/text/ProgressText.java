package dev.holdfast.cli.text;

import dev.holdfast.commands.summary.Progress;
import dev.holdfast.commands.value.Size;
import java.time.Duration;
import java.util.OptionalDouble;
import org.jspecify.annotations.Nullable;

/** How far a copy has come, in one phrase. */
public final class ProgressText {
    private ProgressText() {}

    public static String of(@Nullable Progress progress) {
        if (progress == null) {
            return "";
        }
        long total = progress.totalBytes().bytes();
        long percent = total == 0 ? 0 : progress.copiedBytes().bytes() * 100 / total;
        Long secondsLeft = progress.secondsLeft();
        return percent + "% (" + progress.copiedBytes() + " of " + progress.totalBytes() + ") at "
                + new Size(progress.bytesPerSecond()) + "/s"
                + (secondsLeft == null ? "" : ", " + Durations.format(Duration.ofSeconds(secondsLeft)) + " left");
    }

    public static OptionalDouble fraction(@Nullable Progress progress) {
        return progress == null || progress.totalBytes().bytes() == 0
                ? OptionalDouble.empty()
                : OptionalDouble.of((double) progress.copiedBytes().bytes()
                        / progress.totalBytes().bytes());
    }
}

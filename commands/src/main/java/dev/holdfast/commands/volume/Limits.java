package dev.holdfast.commands.volume;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Size;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The most that a volume's client may read and write together, each second. An absent limit is none, and 0 is read as absent. */
public record Limits(@Nullable Long iops, @Nullable Size bytesPerSecond) {
    private static final long MIN_IOPS = 10;
    private static final long MAX_IOPS = 100_000_000;
    private static final Size MIN_BYTES = Size.mebibytes(1);
    private static final Size MAX_BYTES = Size.gibibytes(1024);

    public static final Limits NONE = new Limits(null, null);

    public Limits {
        iops = iops == null || iops == 0 ? null : iops;
        bytesPerSecond = Size.ZERO.equals(bytesPerSecond) ? null : bytesPerSecond;
        if (iops != null && (iops < MIN_IOPS || iops > MAX_IOPS)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A volume cannot be limited to " + iops + " IOPS.",
                    "Choose a whole number from " + MIN_IOPS + " to " + MAX_IOPS + ", or 0 for no limit.");
        }
        if (bytesPerSecond != null && (MIN_BYTES.exceeds(bytesPerSecond) || bytesPerSecond.exceeds(MAX_BYTES))) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A volume cannot be limited to " + bytesPerSecond.bytes() + " bytes a second.",
                    "Choose from " + MIN_BYTES + " to " + MAX_BYTES
                            + ", with its unit, such as 50Mi, or 0 for no limit.");
        }
    }

    public boolean any() {
        return iops != null || bytesPerSecond != null;
    }

    /** For people, as in {@code 500 IOPS, 50Mi/s}. It is empty without a limit. */
    public String describe() {
        StringJoiner words = new StringJoiner(", ");
        if (iops != null) {
            words.add(iops + " IOPS");
        }
        if (bytesPerSecond != null) {
            words.add(bytesPerSecond + "/s");
        }
        return words.toString();
    }
}

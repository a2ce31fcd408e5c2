package dev.holdfast.commands.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.refusal.RefusalCode;
import org.jspecify.annotations.Nullable;

/**
 * The cluster's settings.
 *
 * @param rebuildsPerNode how many rebuilds may write to one node at a time; 0 starts no repairs
 * @param rebuildMiBPerSecond the limit on each copy; 0 is no limit
 * @param replenishAfterSeconds how long a failed or absent replica is left before it is replaced
 * @param overProvisionPercent how much of a disk's capacity may be promised to replicas
 * @param minFreePercent a disk with less of its capacity really free takes no new replica
 * @param holdIoSeconds how long a volume's I/O waits while none of its replicas answers, before the attachment ends. What 0.3.0
 *     stored lacks it, and those that follow.
 * @param scrubEveryDays how often each volume is scrubbed; 0 is never
 * @param scrubMiBPerSecond how fast each replica is read by such a scrub; 0 is no limit
 * @param controlPlaneBackupSeconds how often the log is copied to each backup target; 0 is never
 */
public record Settings(
        int rebuildsPerNode,
        int rebuildMiBPerSecond,
        int replenishAfterSeconds,
        int overProvisionPercent,
        int minFreePercent,
        @Nullable Integer holdIoSeconds,
        @Nullable Integer scrubEveryDays,
        @Nullable Integer scrubMiBPerSecond,
        @Nullable Integer controlPlaneBackupSeconds) {
    private static final int DEFAULT_HOLD_IO_SECONDS = 600;
    private static final int DEFAULT_SCRUB_EVERY_DAYS = 7;
    private static final int DEFAULT_SCRUB_MIB_PER_SECOND = 64;
    private static final int DEFAULT_CONTROL_PLANE_BACKUP_SECONDS = 300;

    public static final Settings DEFAULTS = new Settings(5, 0, 600, 100, 5, null, null, null, null);

    public Settings {
        check("rebuildsPerNode", rebuildsPerNode, 0, 1_000);
        check("rebuildMiBPerSecond", rebuildMiBPerSecond, 0, 1_000_000);
        check("replenishAfterSeconds", replenishAfterSeconds, 0, 31_536_000);
        check("overProvisionPercent", overProvisionPercent, 1, 100_000);
        check("minFreePercent", minFreePercent, 0, 100);
        holdIoSeconds = requireNonNullElse(holdIoSeconds, DEFAULT_HOLD_IO_SECONDS);
        check("holdIoSeconds", holdIoSeconds, 0, 86_400);
        scrubEveryDays = requireNonNullElse(scrubEveryDays, DEFAULT_SCRUB_EVERY_DAYS);
        check("scrubEveryDays", scrubEveryDays, 0, 3_650);
        scrubMiBPerSecond = requireNonNullElse(scrubMiBPerSecond, DEFAULT_SCRUB_MIB_PER_SECOND);
        check("scrubMiBPerSecond", scrubMiBPerSecond, 0, 1_000_000);
        controlPlaneBackupSeconds = requireNonNullElse(controlPlaneBackupSeconds, DEFAULT_CONTROL_PLANE_BACKUP_SECONDS);
        check("controlPlaneBackupSeconds", controlPlaneBackupSeconds, 0, 604_800);
    }

    @Override
    public Integer holdIoSeconds() {
        return requireNonNull(holdIoSeconds);
    }

    @Override
    public Integer scrubEveryDays() {
        return requireNonNull(scrubEveryDays);
    }

    @Override
    public Integer scrubMiBPerSecond() {
        return requireNonNull(scrubMiBPerSecond);
    }

    @Override
    public Integer controlPlaneBackupSeconds() {
        return requireNonNull(controlPlaneBackupSeconds);
    }

    private static void check(String name, int value, int min, int max) {
        if (value < min || value > max) {
            throw RefusalCode.INVALID_VALUE.exception(
                    name + " cannot be " + value + ".", "Choose a whole number from " + min + " to " + max + ".");
        }
    }
}

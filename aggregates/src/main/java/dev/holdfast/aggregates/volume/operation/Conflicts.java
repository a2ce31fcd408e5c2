package dev.holdfast.aggregates.volume.operation;

import dev.holdfast.aggregates.volume.state.Operation;
import dev.holdfast.aggregates.volume.state.Volume;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.stream.Stream;

/**
 * What happens when an operation arrives while another runs. A repeat of the running one joins it before this table
 * is asked, and an attach meets another attachment's operations only when it replaces that attachment.
 *
 * <p>An operation on the layers or snapshots first waits in a queue. Until it leaves that, nobody waits for it, and only a delete
 * compensates it. In the queue it waits for whatever it would have compensated or been refused by.
 *
 * <p>Nothing waits for a scrub. It pauses whenever an operation runs that it would have waited for.
 */
public final class Conflicts {
    /** What becomes of the two operations. */
    public enum Rule {
        /** Both go on. */
        GO,
        /** The newcomer waits until the other has ended. */
        WAIT,
        /** The newcomer is refused. */
        NO,
        /** The running one is stale, and is compensated. */
        UNDO
    }

    /** A row for each operation that arrives, and a column for each that runs. */
    public static final List<List<String>> TABLE =
            """
            -               CREATE ATTACH DETACH RECONFIGURE REBUILD RESYNC REJOIN REMOVE_REPLICA DELETE EXPAND SNAPSHOT DELETE_SNAPSHOT REVERT CLONE EXPORT RECONCILE SCRUB BACKUP FOLLOW PROMOTE
            CREATE          GO     GO     GO     GO          GO      GO     GO     GO             GO     GO     GO       GO              GO     GO    GO     GO        GO    GO     GO     GO
            UPDATE          GO     GO     GO     GO          GO      GO     GO     GO             NO     GO     GO       GO              GO     GO    GO     GO        GO    GO     GO     GO
            ATTACH          NO     UNDO   GO     UNDO        UNDO    UNDO   UNDO   GO             NO     GO     UNDO     GO              NO     GO    GO     GO        GO    GO     NO     GO
            DETACH          GO     UNDO   GO     WAIT        UNDO    UNDO   UNDO   GO             GO     GO     WAIT     GO              GO     GO    GO     GO        GO    GO     GO     GO
            RECONFIGURE     GO     GO     GO     GO          UNDO    UNDO   UNDO   GO             GO     GO     UNDO     GO              GO     GO    GO     GO        GO    GO     GO     GO
            REBUILD         WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT   WAIT   WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            RESYNC          WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT   WAIT   WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            REJOIN          WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT   WAIT   WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            REMOVE_REPLICA  NO     GO     NO     GO          GO      GO     GO     GO             NO     GO     GO       GO              GO     GO    GO     GO        GO    GO     GO     GO
            SALVAGE         NO     NO     NO     NO          NO      NO     NO     NO             NO     NO     NO       NO              NO     NO    NO     GO        GO    NO     NO     GO
            DELETE          UNDO   NO     NO     UNDO        UNDO    UNDO   UNDO   GO             GO     UNDO   UNDO     UNDO            UNDO   NO    NO     GO        UNDO  NO     UNDO   UNDO
            EXPAND          NO     WAIT   WAIT   WAIT        UNDO    UNDO   UNDO   GO             NO     NO     WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            SNAPSHOT        NO     WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             NO     WAIT   WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            DELETE_SNAPSHOT NO     WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             NO     WAIT   WAIT     WAIT            WAIT   WAIT  WAIT   GO        GO    WAIT   WAIT   GO
            REVERT          NO     NO     NO     WAIT        UNDO    UNDO   UNDO   GO             NO     WAIT   WAIT     WAIT            NO     GO    GO     GO        GO    GO     NO     GO
            CLONE           NO     GO     GO     GO          GO      GO     GO     GO             NO     GO     GO       WAIT            GO     GO    GO     GO        GO    GO     GO     GO
            EXPORT          NO     GO     GO     GO          GO      GO     GO     GO             NO     GO     GO       WAIT            GO     GO    GO     GO        GO    GO     GO     GO
            RECONCILE       GO     GO     GO     GO          GO      GO     GO     GO             GO     GO     GO       GO              GO     GO    GO     WAIT      GO    GO     GO     GO
            SCRUB           NO     WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   WAIT           NO     WAIT   WAIT     WAIT            WAIT   GO    WAIT   GO        GO    GO     WAIT   GO
            BACKUP          NO     GO     GO     GO          GO      GO     GO     GO             NO     GO     GO       WAIT            GO     GO    GO     GO        GO    GO     GO     GO
            FOLLOW          NO     WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             NO     WAIT   WAIT     WAIT            WAIT   GO    GO     GO        GO    GO     WAIT   GO
            PROMOTE         NO     GO     GO     GO          GO      GO     GO     GO             NO     GO     GO       GO              GO     GO    GO     GO        GO    GO     GO     GO
            """.lines().map(line -> List.of(line.split(" +"))).toList();

    private Conflicts() {}

    public static void refuseIfBusy(Volume volume, OperationKind arriving) {
        running(volume, arriving, Rule.NO).findFirst().ifPresent(other -> {
            throw busy(volume, other);
        });
    }

    public static RefusedException busy(Volume volume, Operation other) {
        return RefusalCode.VOLUME_BUSY.exception(
                volume.name() + " is busy with " + TypeNames.spell(other.kind()) + " " + other.id() + ".",
                "Wait for it with 'holdfast operation wait " + other.id() + "', then try again.");
    }

    public static boolean isBusy(Volume volume, OperationKind arriving) {
        return running(volume, arriving, Rule.NO).findAny().isPresent();
    }

    public static boolean mustWait(Volume volume, OperationKind arriving) {
        return running(volume, arriving, Rule.WAIT).anyMatch(other -> !other.isQueued());
    }

    /** Whether a queued operation has to go on waiting. */
    public static boolean isBlocked(Volume volume, Operation queued) {
        return Stream.of(Rule.WAIT, Rule.NO, Rule.UNDO)
                .flatMap(rule -> running(volume, queued.kind(), rule))
                .anyMatch(other -> !other.isQueued());
    }

    public static Stream<Operation> stale(Volume volume, OperationKind arriving) {
        return running(volume, arriving, Rule.UNDO)
                .filter(other -> !other.isQueued() || arriving == OperationKind.DELETE);
    }

    /** Compensates what the change's lead event has made stale. */
    public static void overtake(VolumeChange change, OperationKind arriving, OperationId newcomer) {
        for (Operation other : stale(change.volume(), arriving).toList()) {
            // Compensating one may have ended another, such as the snapshot that it was waiting for.
            change.active(other.id())
                    .filter(still -> !still.id().equals(newcomer))
                    .ifPresent(still ->
                            Abandonment.abandon(change, still, OperationState.COMPENSATED, change.overtaken()));
        }
    }

    /** A pair that the table lacks is an error, and never leave to go on. */
    public static Rule between(OperationKind arriving, OperationKind running) {
        int column = TABLE.get(0).indexOf(running.name());
        return TABLE.stream()
                .filter(row -> column > 0 && row.get(0).equals(arriving.name()))
                .findFirst()
                .map(row -> Rule.valueOf(row.get(column)))
                .orElseThrow(() ->
                        new IllegalStateException("No rule says whether " + arriving + " may start beside " + running));
    }

    private static Stream<Operation> running(Volume volume, OperationKind arriving, Rule rule) {
        return volume.operations().all().stream().filter(other -> between(arriving, other.kind()) == rule);
    }
}

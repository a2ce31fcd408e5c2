package dev.holdfast.aggregates.volume;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.stream.Stream;

/**
 * What happens when an operation arrives while another runs. A repeat of the running one joins it before this table
 * is asked, and an attach meets another attachment's operations only when it replaces that attachment.
 */
final class Meetings {
    private enum Rule {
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
    private static final List<List<String>> TABLE =
            """
            -              CREATE ATTACH DETACH RECONFIGURE REBUILD RESYNC REJOIN REMOVE_REPLICA DELETE
            UPDATE         GO     GO     GO     GO          GO      GO     GO     GO             NO
            ATTACH         NO     UNDO   GO     UNDO        UNDO    UNDO   UNDO   GO             NO
            DETACH         GO     UNDO   GO     WAIT        UNDO    UNDO   UNDO   GO             GO
            RECONFIGURE    GO     GO     GO     GO          UNDO    UNDO   UNDO   GO             GO
            REBUILD        WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT
            RESYNC         WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT
            REJOIN         WAIT   WAIT   WAIT   WAIT        WAIT    WAIT   WAIT   GO             WAIT
            REMOVE_REPLICA NO     GO     NO     GO          GO      GO     GO     GO             NO
            SALVAGE        NO     NO     NO     NO          NO      NO     NO     NO             NO
            DELETE         UNDO   NO     NO     UNDO        UNDO    UNDO   UNDO   GO             GO
            """.lines().map(line -> List.of(line.split(" +"))).toList();

    private Meetings() {}

    static void refuseIfBusy(Volume volume, OperationKind arriving) {
        meeting(volume, arriving, Rule.NO).findFirst().ifPresent(other -> {
            throw RefusalCode.VOLUME_BUSY
                    .because(
                            volume.name() + " is busy with " + TypeNames.spell(other.kind()) + " " + other.id() + ".",
                            "Wait for it with 'holdfast operation wait " + other.id() + "', then try again.")
                    .exception();
        });
    }

    static boolean isBusy(Volume volume, OperationKind arriving) {
        return meeting(volume, arriving, Rule.NO).findAny().isPresent();
    }

    static boolean mustWait(Volume volume, OperationKind arriving) {
        return meeting(volume, arriving, Rule.WAIT).findAny().isPresent();
    }

    /** Compensates what the change's lead event has made stale. */
    static void overtake(Change change, OperationKind arriving, OperationId newcomer) {
        for (Operation other : meeting(change.volume(), arriving, Rule.UNDO).toList()) {
            if (other.isActive() && !other.id().equals(newcomer)) {
                Abandonment.abandon(change, other, OperationState.COMPENSATED, change.overtaken());
            }
        }
    }

    private static Stream<Operation> meeting(Volume volume, OperationKind arriving, Rule rule) {
        List<String> row = TABLE.stream()
                .filter(cells -> cells.get(0).equals(arriving.name()))
                .findFirst()
                .orElseThrow();
        return volume.operations().all().stream().filter(other -> {
            int column = TABLE.get(0).indexOf(other.kind().name());
            return column > 0 && Rule.valueOf(row.get(column)) == rule;
        });
    }
}

package dev.holdfast.aggregates.volume;

import static dev.holdfast.commands.operation.OperationKind.ATTACH;
import static dev.holdfast.commands.operation.OperationKind.CREATE;
import static dev.holdfast.commands.operation.OperationKind.DELETE;
import static dev.holdfast.commands.operation.OperationKind.DETACH;
import static dev.holdfast.commands.operation.OperationKind.REBUILD;
import static dev.holdfast.commands.operation.OperationKind.RECONFIGURE;
import static dev.holdfast.commands.operation.OperationKind.REMOVE_REPLICA;
import static dev.holdfast.commands.operation.OperationKind.RESYNC;
import static dev.holdfast.commands.operation.OperationKind.SALVAGE;
import static dev.holdfast.commands.operation.OperationKind.UPDATE;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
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

    private static final List<OperationKind> RUNNING =
            List.of(CREATE, ATTACH, DETACH, RECONFIGURE, REBUILD, RESYNC, REMOVE_REPLICA, DELETE);

    private static final Map<OperationKind, List<Rule>> ARRIVING = Map.of(
            //                  create attach detach reconf rebuild resync remove delete
            UPDATE,
            row("           GO     GO     GO     GO     GO      GO     GO     NO"),
            ATTACH,
            row("           NO     UNDO   GO     UNDO   UNDO    UNDO   GO     NO"),
            DETACH,
            row("           GO     UNDO   GO     WAIT   UNDO    UNDO   GO     GO"),
            RECONFIGURE,
            row("      GO     GO     GO     GO     UNDO    UNDO   GO     GO"),
            REBUILD,
            row("          WAIT   WAIT   WAIT   WAIT   WAIT    WAIT   GO     WAIT"),
            RESYNC,
            row("           WAIT   WAIT   WAIT   WAIT   WAIT    WAIT   GO     WAIT"),
            REMOVE_REPLICA,
            row("   NO     GO     NO     GO     GO      GO     GO     NO"),
            SALVAGE,
            row("          NO     NO     NO     NO     NO      NO     NO     NO"),
            DELETE,
            row("           UNDO   NO     NO     UNDO   UNDO    UNDO   GO     GO"));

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
        List<Rule> row = requireNonNull(ARRIVING.get(arriving));
        return volume.operations().all().stream()
                .filter(other -> RUNNING.contains(other.kind()) && row.get(RUNNING.indexOf(other.kind())) == rule);
    }

    private static List<Rule> row(String rules) {
        return Arrays.stream(rules.strip().split(" +")).map(Rule::valueOf).toList();
    }
}

package dev.holdfast.aggregates.cluster;

import dev.holdfast.aggregates.cluster.membership.AdmissionRules;
import dev.holdfast.aggregates.cluster.membership.MaintenanceRules;
import dev.holdfast.aggregates.cluster.membership.RemovalRules;
import dev.holdfast.aggregates.cluster.membership.RemovalSteps;
import dev.holdfast.aggregates.cluster.membership.RingJoinRules;
import dev.holdfast.aggregates.cluster.membership.RingRepairSteps;
import dev.holdfast.aggregates.cluster.membership.RingRules;
import dev.holdfast.aggregates.cluster.operation.ClusterChange;
import dev.holdfast.aggregates.cluster.operation.StepRules;
import dev.holdfast.aggregates.cluster.state.Cluster;
import dev.holdfast.aggregates.cluster.state.ClusterOperation;
import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.aggregates.cluster.upgrade.RollbackRules;
import dev.holdfast.aggregates.cluster.upgrade.UninstallRules;
import dev.holdfast.aggregates.cluster.upgrade.UpgradeRules;
import dev.holdfast.aggregates.cluster.upgrade.UpgradeSteps;
import dev.holdfast.aggregates.decision.Preconditions;
import dev.holdfast.aggregates.decision.Recorder;
import dev.holdfast.aggregates.decision.Rules;
import dev.holdfast.commands.ClusterCommand;
import dev.holdfast.commands.ClusterCommand.AdmitNode;
import dev.holdfast.commands.ClusterCommand.Advance;
import dev.holdfast.commands.ClusterCommand.CancelClusterOperation;
import dev.holdfast.commands.ClusterCommand.ChangeSettings;
import dev.holdfast.commands.ClusterCommand.FoundCluster;
import dev.holdfast.commands.ClusterCommand.OfferUninstall;
import dev.holdfast.commands.ClusterCommand.RemoveNode;
import dev.holdfast.commands.ClusterCommand.ReportNodeResult;
import dev.holdfast.commands.Reply;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.NodeOrderEvent.NodeOrderAnswered;
import dev.holdfast.commands.event.Recorded;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.operation.Step;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TypeNames;
import java.util.List;
import java.util.Objects;

/**
 * A cluster is founded once. Membership, upgrades and the uninstall are one aggregate, so that each excludes the
 * others in a single decision; this class only routes to their rules.
 */
public final class ClusterRules implements Rules<Cluster, ClusterCommand> {
    @Override
    public Cluster initial() {
        return new Cluster(null, Settings.DEFAULTS, ClusterState.EMPTY, 0);
    }

    @Override
    public Cluster evolve(Cluster cluster, Recorded recorded) {
        Event event = recorded.event();
        long revision = EventTypes.raisesRevision(event) ? cluster.revision() + 1 : cluster.revision();
        if (event instanceof ClusterFounded founded) {
            return new Cluster(founded.clusterId(), founded.settings(), cluster.state(), revision);
        }
        return new Cluster(
                cluster.id(),
                event instanceof SettingsChanged changed ? changed.settings() : cluster.settings(),
                cluster.state().on(recorded),
                revision);
    }

    @Override
    public Reply handle(Cluster cluster, ClusterCommand command, Recorder recorder) {
        ClusterChange change = new ClusterChange(cluster.state(), recorder);
        if (command instanceof FoundCluster found) {
            if (cluster.id() == null) {
                recorder.add(null, new ClusterFounded(found.clusterId(), found.settings()));
            }
        } else if (cluster.id() == null) {
            throw RefusalCode.UNAVAILABLE.exception("The cluster has not been founded yet.", "Try again shortly.");
        } else if (command instanceof ClusterCommand.RequireRevision required) {
            Preconditions.check(required.precondition(), cluster.revision());
        } else if (command instanceof ClusterCommand.RecoverCluster recover) {
            return ClusterAdoptionRules.recover(change, cluster.settings(), recover);
        } else if (command instanceof ChangeSettings patch) {
            Preconditions.check(patch.precondition(), cluster.revision());
            Settings settings = patch.patch().applyTo(cluster.settings());
            return change.atOnce(
                    OperationKind.SETTINGS,
                    settings.equals(cluster.settings()) ? List.of() : List.of(new SettingsChanged(settings)));
        } else {
            return route(change, command);
        }
        return new Reply.Noted();
    }

    private static Reply route(ClusterChange change, ClusterCommand command) {
        if (command instanceof ClusterCommand.OnRing ring) {
            return RingRules.handle(change, ring);
        } else if (command instanceof ClusterCommand.OnUpgrade upgrade) {
            return UpgradeRules.handle(change, upgrade);
        } else if (command instanceof ClusterCommand.SetClusterSchedule set) {
            return ClusterScheduleRules.set(change, set.schedule());
        } else if (command instanceof ClusterCommand.RemoveClusterSchedule remove) {
            return ClusterScheduleRules.remove(change, remove.name());
        } else if (command instanceof RemoveNode remove) {
            return RemovalRules.request(change, remove);
        } else if (command instanceof ClusterCommand.StartMaintenance start) {
            return MaintenanceRules.request(change, start);
        } else if (command instanceof ClusterCommand.EndMaintenance end) {
            return MaintenanceRules.end(change, end);
        } else if (command instanceof ClusterCommand.Uninstall uninstall) {
            return UninstallRules.confirm(change, uninstall);
        } else if (command instanceof CancelClusterOperation cancel) {
            change.state().operation(cancel.operationId()).ifPresent(operation -> cancel(change, operation));
            return new Reply.Accepted(cancel.operationId());
        } else if (command instanceof Advance advance) {
            return change.state()
                    .operation(advance.operationId())
                    .filter(operation -> operation.lastEvent().equals(advance.decidedOn()))
                    .map(operation -> advance(change, operation, advance))
                    .orElse(new Reply.Noted());
        } else if (command instanceof AdmitNode admit) {
            AdmissionRules.admit(change, admit.node());
        } else if (command instanceof ClusterCommand.RequireDoomed doomed) {
            UninstallRules.requireDoomed(change, doomed.volumeId());
        } else if (command instanceof OfferUninstall offer) {
            UninstallRules.offer(change, offer);
        } else if (command instanceof ReportNodeResult result) {
            answer(change, result);
        }
        return new Reply.Noted();
    }

    /** The end of one step and the start of the next are one decision, so the ring never changes hands between them. */
    private static Reply advance(ClusterChange change, ClusterOperation operation, Advance command) {
        StepRules rules = rulesFor(operation.kind());
        if (operation.step() != null) {
            if (!rules.isDone(change.state(), operation, command.up())) {
                return new Reply.Noted();
            }
            rules.conclude(change, operation);
        }
        boolean onCourse = change.state()
                .operation(operation.id())
                .filter(now -> Objects.equals(now.verdict(), operation.verdict()))
                .isPresent();
        Step next = command.next();
        if (onCourse && next == null) {
            rules.finish(change, operation);
        } else if (onCourse && next != null) {
            rules.begin(change, operation, next, command.up());
        }
        return new Reply.Accepted(operation.id());
    }

    public static StepRules rulesFor(OperationKind kind) {
        return switch (kind) {
            case REMOVE_NODE -> new RemovalSteps();
            case START_MAINTENANCE, MAINTENANCE -> new MaintenanceRules();
            case JOIN -> new RingJoinRules();
            case REPAIR_RING, RECOVER_RING -> new RingRepairSteps();
            case UPGRADE -> new UpgradeSteps();
            case ROLLBACK -> new RollbackRules();
            case UNINSTALL -> new UninstallRules();
            default -> throw new IllegalArgumentException("A " + kind + " has no steps on the cluster");
        };
    }

    private static void cancel(ClusterChange change, ClusterOperation operation) {
        boolean early =
                switch (operation.kind()) {
                    case START_MAINTENANCE, MAINTENANCE -> true;
                    case REMOVE_NODE -> !operation.holdsRing();
                    case UNINSTALL -> operation.step() == null || operation.step() == Step.DELETE_VOLUMES;
                    default -> false;
                };
        if (!early) {
            throw RefusalCode.NOT_CANCELLABLE.exception(
                    "The " + TypeNames.spell(operation.kind()) + " cannot be cancelled at this step.",
                    operation.kind() == OperationKind.UPGRADE ? "Pause it, or roll it back." : "Let it finish.");
        }
        // What an uninstall has deleted stays deleted, so it is not undone.
        change.cancel(
                operation.id(),
                operation.kind() == OperationKind.UNINSTALL ? OperationState.FAILED : OperationState.COMPENSATED);
    }

    /** An answer counts only for an open order, and from the node that it went to. */
    private static void answer(ClusterChange change, ReportNodeResult result) {
        change.state().orders().stream()
                .filter(open -> open.issued().orderId().equals(result.orderId())
                        && open.issued().node().id().equals(result.nodeId()))
                .forEach(open -> change.close(
                        open,
                        new NodeOrderAnswered(result.orderId(), open.issued().node(), result.outcome())));
    }
}

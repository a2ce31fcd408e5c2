package dev.holdfast.agent.release;

import dev.holdfast.agent.attachment.Attachments;
import dev.holdfast.agent.order.Admission;
import dev.holdfast.agent.process.SupervisorProtocol;
import dev.holdfast.agent.replica.Handover;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.id.OrderId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.NodeReport;
import dev.holdfast.commands.order.NodeOrder;
import dev.holdfast.commands.order.NodeOutcome;
import dev.holdfast.commands.upgrade.Upgrade;
import dev.holdfast.commands.value.Version;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out the orders about releases, in an agent that a {@link ReleaseSupervisor} runs. Each can be cut short at any line and repeated. */
public final class ReleaseOrders {
    private static final Optional<Version> SUPERVISOR_VERSION =
            SupervisorProtocol.variable(SupervisorProtocol.SUPERVISOR_VERSION).flatMap(Version::of);

    private final Path data;
    private final InstalledReleases releases;
    private final String running;
    private final Handover replicas;
    private final Attachments attachments;
    private final Admission admission;
    private final Function<VolumeId, String> names;
    private volatile boolean onTrial;

    public ReleaseOrders(
            DataDirectory data,
            InstalledReleases releases,
            String running,
            Handover replicas,
            Attachments attachments,
            Admission admission,
            Function<VolumeId, String> names) {
        this.names = names;
        this.data = data.root();
        this.releases = releases;
        this.running = running;
        this.replicas = replicas;
        this.attachments = attachments;
        this.admission = admission;
    }

    /** Tells the supervisor that this agent has started. */
    public void started() throws IOException {
        ReleaseRecord record = ReleaseRecord.read(data);
        if (record.trialIs(ReleaseRecord.Phase.STARTING)) {
            record.with(ReleaseRecord.Phase.STARTED).write(data);
            onTrial = true;
        }
    }

    /** Tells the supervisor that this agent, which is on trial, has not hung. */
    public void writeHeartbeat() {
        try {
            if (onTrial) {
                SupervisorProtocol.writeHeartbeat(data);
            }
        } catch (IOException e) {
            Log.info("The supervisor cannot be told that this agent runs: " + Log.describe(e));
        }
    }

    public NodeReport.Releases report() {
        List<NodeReport.Installed> installed = new ArrayList<>();
        SUPERVISOR_VERSION.ifPresent(own -> installed.add(new NodeReport.Installed("built in", own, null)));
        try {
            installed.addAll(releases.list());
        } catch (IOException e) {
            installed.add(new NodeReport.Installed("--releases", null, Log.describe(e)));
        }
        return new NodeReport.Releases(installed, attachments.withOtherDaemonsFrontend());
    }

    public NodeOutcome carryOut(OrderId id, NodeOrder.OnRelease order) throws IOException {
        ReleaseRecord record = ReleaseRecord.read(data);
        boolean there = order.version().value().equals(running);
        if (order instanceof NodeOrder.SwitchRelease) {
            return there ? switched() : leave(id, order.version(), record);
        } else if (order instanceof NodeOrder.SettleRelease) {
            if (!there) {
                return new NodeOutcome.Failed("It has gone back to " + running + "."
                        + (record.failure() == null
                                ? ""
                                : " " + record.failure().detail()));
            }
            replicas.finish();
            attachments.stopUnusedEngines();
            if (record.trial() != null) {
                new ReleaseRecord(record.trial().directory(), null, null).write(data);
                onTrial = false;
            }
        } else {
            locate(order.version(), record);
        }
        return new NodeOutcome.Done();
    }

    private NodeOutcome leave(OrderId id, Version version, ReleaseRecord record) throws IOException {
        if (record.failure() != null && record.failure().orderId().equals(id)) {
            return new NodeOutcome.Failed("The release " + version + " did not start. "
                    + record.failure().detail());
        }
        List<VolumeId> stranded =
                version.compareTo(Upgrade.FIRST_WITH_ENGINE) < 0 ? attachments.withoutGate() : List.of();
        if (!stranded.isEmpty()) {
            return new NodeOutcome.Failed(version + " cannot serve what was attached to this node under " + running
                    + ". Detach " + stranded.stream().map(names).collect(Collectors.joining(", "))
                    + ", and roll back again.");
        }
        String directory = locate(version, record);
        // What a trial would fall back to needs no trial of its own.
        ReleaseRecord.Trial trial = Objects.equals(directory, record.current())
                ? null
                : new ReleaseRecord.Trial(directory, id, ReleaseRecord.Phase.REQUESTED);
        new ReleaseRecord(record.current(), trial, null).write(data);
        Log.info("Switching to the release " + version + ". The storage processes go on.");
        System.exit(SupervisorProtocol.SWITCH);
        throw new IOException("The agent did not end.");
    }

    /** The release's directory, or null for the supervisor's own. */
    private @Nullable String locate(Version version, ReleaseRecord record) throws IOException {
        boolean own = SUPERVISOR_VERSION.filter(version::equals).isPresent();
        return own
                        && (record.current() == null
                                || releases.list().stream()
                                        .noneMatch(each -> version.equals(each.version()) && each.problem() == null))
                ? null
                : releases.require(version).directory().toString();
    }

    private NodeOutcome switched() throws IOException {
        List<NodeOutcome.Behind> behind = new ArrayList<>();
        for (VolumeId volume : Stream.concat(
                        replicas.prepare().stream(), attachments.withOtherReleasesEngine().stream())
                .distinct()
                .toList()) {
            behind.add(new NodeOutcome.Behind(volume, admission.stored(volume).epoch()));
        }
        return new NodeOutcome.Switched(behind);
    }
}

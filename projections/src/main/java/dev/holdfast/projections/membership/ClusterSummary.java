package dev.holdfast.projections.membership;

import dev.holdfast.aggregates.cluster.state.ClusterState;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.event.Event;
import dev.holdfast.commands.event.EventTypes;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.commands.id.ClusterId;
import org.jspecify.annotations.Nullable;

/** The cluster's identity, settings and state. */
public record ClusterSummary(ClusterId id, Settings settings, long revision, ClusterState state) {
    public static ClusterSummary fold(@Nullable ClusterSummary view, Logged logged) {
        Event event = logged.event();
        if (view == null) {
            ClusterFounded founded = (ClusterFounded) event;
            return new ClusterSummary(founded.clusterId(), founded.settings(), 1, ClusterState.EMPTY);
        }
        return new ClusterSummary(
                view.id,
                event instanceof SettingsChanged changed ? changed.settings() : view.settings,
                EventTypes.raisesRevision(event) ? view.revision + 1 : view.revision,
                view.state.on(logged.recorded()));
    }
}

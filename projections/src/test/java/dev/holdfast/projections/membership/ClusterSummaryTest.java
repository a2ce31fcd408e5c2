package dev.holdfast.projections.membership;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.event.ClusterEvent.ClusterFounded;
import dev.holdfast.commands.event.ClusterEvent.NodeAdmitted;
import dev.holdfast.commands.event.ClusterEvent.SettingsChanged;
import dev.holdfast.commands.id.ClusterId;
import dev.holdfast.commands.operation.OperationKind;
import dev.holdfast.projections.History;
import org.junit.jupiter.api.Test;

final class ClusterSummaryTest {
    @Test
    void theRevisionCountsMembersAndSettingsButNoOperations() {
        History<ClusterSummary> history = new History<>(ClusterSummary::fold);
        ClusterId id = ClusterId.next(History.IDS);
        Settings changed = new Settings(1, 2, 3, 4, 5, 6, null, null, null);

        history.then(new ClusterFounded(id, Settings.DEFAULTS), new NodeAdmitted(History.node("a")));
        history.start(OperationKind.SETTINGS);

        assertThat(history.then(new SettingsChanged(changed)))
                .extracting(ClusterSummary::id, ClusterSummary::settings, ClusterSummary::revision)
                .containsExactly(id, changed, 3L);
    }
}

package dev.holdfast.projections.store;

import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.operation.OperationState;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What to look for among the operations. One has to match all that is given; an empty list means any. */
public record OperationSearch(
        @Nullable VolumeName volume, @Nullable NodeName node, List<OperationState> states, List<OperationId> ids) {
    Conditions conditions() {
        Conditions all = new Conditions();
        if (volume != null) {
            all.and("volume = ?", volume.value());
        }
        if (node != null) {
            all.and("volume is null and target = ?", node.value());
        }
        return all.among("state", states.stream().map(TypeNames::spell).toList())
                .among("id", ids.stream().map(OperationId::value).toList());
    }
}

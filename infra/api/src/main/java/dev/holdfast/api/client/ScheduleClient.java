package dev.holdfast.api.client;

import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.ScheduleRequest;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The routes of schedules, under the rules of {@link HoldfastClient}. Without a volume, each is about those of the cluster. */
public record ScheduleClient(HoldfastClient api) {
    /** By name. A volume's include those of the cluster that it follows. */
    public List<ScheduleInfo> list(@Nullable VolumeName volume) {
        return api.all(pathOf(volume), new TreeMap<>(), ScheduleInfo.class);
    }

    public ScheduleInfo get(@Nullable VolumeName volume, ScheduleName name) {
        return api.get(pathOf(volume) + "/" + name, ScheduleInfo.class);
    }

    public OperationInfo set(
            @Nullable VolumeName volume, ScheduleName name, ScheduleRequest request, ChangeOptions options) {
        return api.change("PUT", pathOf(volume) + "/" + name, request, options);
    }

    public OperationInfo remove(@Nullable VolumeName volume, ScheduleName name, ChangeOptions options) {
        return api.change("DELETE", pathOf(volume) + "/" + name, null, options);
    }

    private static String pathOf(@Nullable VolumeName volume) {
        return volume == null ? "/v1/schedules" : "/v1/volumes/" + volume + "/schedules";
    }
}

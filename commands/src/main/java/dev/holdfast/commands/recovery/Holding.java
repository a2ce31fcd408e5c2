package dev.holdfast.commands.recovery;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.value.Epoch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a node has of one volume. {@code epoch} is the highest that the node has accepted, and {@code note} its recovery record. */
public record Holding(
        VolumeId volumeId, Epoch epoch, @Nullable VolumeRecoveryRecord note, List<ReplicaFiles> replicas) {}

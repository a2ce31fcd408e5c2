package dev.holdfast.commands.event;

/** Something that was decided. Events are the stored format: a field may be added, but none renamed or given a new meaning. */
public sealed interface Event
        permits ClusterEvent,
                SnapshotEvent,
                ExpansionEvent,
                SpaceEvent,
                TransferEvent,
                BackupEvent,
                TargetEvent,
                NodeEvent,
                NameEvent,
                VolumeEvent,
                ReplicaEvent,
                RebuildEvent,
                ScrubEvent,
                EngineEvent,
                OrderEvent,
                OperationEvent,
                NodeOrderEvent,
                RecoveryEvent,
                RingEvent,
                UpgradeEvent,
                RequestEvent {}

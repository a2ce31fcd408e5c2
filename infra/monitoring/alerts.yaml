# Prometheus's alert rules for Holdfast. They expect the servers of one cluster in one job whose name starts with
# "holdfast". Every server reports the whole cluster, so the rules fold the servers into one alert.
groups:
  - name: holdfast-volumes
    rules:
      - alert: HoldfastVolumeFaulted
        expr: max by (job) (holdfast_volumes{health="faulted"}) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} volumes have no usable replica. See 'holdfast volume list'."
      - alert: HoldfastDataInDispute
        expr: max by (job) (holdfast_volumes_in_dispute) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} volumes have damage that a scrub cannot mend by itself. See 'holdfast volume list' and 'holdfast volume get'."
      - alert: HoldfastBackupsOverdue
        expr: max by (job) (holdfast_backups_overdue) > 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} volumes lack a backup that their schedules should have taken. /v1/metrics names them."
      - alert: HoldfastBackupsDamaged
        expr: max by (job) (holdfast_backups_damaged) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} backups need an object that is missing or altered. See 'holdfast backup list'."
      # Only where /v1/metrics is scraped too.
      - alert: HoldfastVolumeBackupOverdue
        expr: max by (job, volume, target) (holdfast_volume_backup_age_seconds and holdfast_volume_backup_overdue == 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.volume }} has no good backup on {{ $labels.target }}
            {{- if lt $value 1e12 }} from the last {{ humanizeDuration $value }}{{ end }}. See 'holdfast volume get {{ $labels.volume }}'.
      - alert: HoldfastVolumeDegraded
        expr: max by (job) (holdfast_volumes{health="degraded"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} volumes lack a replica, or use a node that is unreachable. Ask 'holdfast why' about one."
      - alert: HoldfastRebuildsKeepFailing
        expr: sum by (job) (max by (job, state) (increase(holdfast_operations_ended_total{kind="rebuild", state!="succeeded"}[1h]))) > 5
        labels: {severity: warning}
        annotations:
          summary: More than 5 rebuilds were compensated or failed within an hour. See 'holdfast operation list'.
      - alert: HoldfastOperationStuck
        expr: max by (job, kind) (holdfast_saga_active_seconds{kind=~"create|delete|attach|detach|reconfigure|remove-replica|expand|snapshot|delete-snapshot|revert|clone|export"}) > 600
        labels: {severity: warning}
        annotations:
          summary: "An operation of the kind {{ $labels.kind }} has run for over 10 minutes without copying. See 'holdfast operation list'."
      - alert: HoldfastOperationVeryOld
        expr: max by (job, kind) (holdfast_saga_age_seconds) > 86400
        labels: {severity: warning}
        annotations:
          summary: "An operation of the kind {{ $labels.kind }} has run for over a day. See 'holdfast operation list'."
      - alert: HoldfastOperationParked
        expr: max by (job) (holdfast_operations_parked) > 0
        labels: {severity: critical}
        annotations:
          summary: An error has stopped an operation. See the servers' logs; starting a server tries it again.

  - name: holdfast-nodes
    rules:
      - alert: HoldfastNodeUnreachable
        expr: max by (job, node) (holdfast_node_reachable) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The agent of {{ $labels.node }} is silent."
      - alert: HoldfastDuplicateAgent
        expr: max by (job, node) (holdfast_node_duplicate_agent) > 0
        labels: {severity: critical}
        annotations:
          summary: "A second agent with the identity of {{ $labels.node }} was refused. See 'holdfast node get'."
      - alert: HoldfastOrdersKeepFailing
        expr: max by (job, node) (holdfast_node_failing_orders) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} orders keep failing on {{ $labels.node }}. See 'holdfast node get'."
      - alert: HoldfastDiskReadOnly
        expr: max by (job, node) (holdfast_node_read_only_disks) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "A disk of {{ $labels.node }} takes no writes. See 'holdfast node get'."
      - alert: HoldfastCapacityLow
        expr: >-
          max by (job) (sum by (job, instance) (holdfast_node_reserved_bytes)
          / (sum by (job, instance) (holdfast_node_capacity_bytes) * on (job, instance) holdfast_over_provision_ratio)) > 0.85
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of the cluster's space is promised, so rebuilds may find no room."
      - alert: HoldfastDiskOverPromised
        expr: >-
          max by (job, node, disk) (holdfast_disk_reserved_bytes
          / (holdfast_disk_capacity_bytes * on (job, instance) group_left holdfast_over_provision_ratio)) > 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "A disk of {{ $labels.node }} has promised more than it has. Delete snapshots, or move a replica."
      - alert: HoldfastScheduleRefused
        expr: max by (job) (holdfast_schedules_refused) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} schedules take no snapshots or backups. Their volumes have the condition schedule-refused."
      - alert: HoldfastDiskAlmostFull
        expr: min by (job, node, disk) (holdfast_disk_free_bytes / holdfast_disk_size_bytes) < 0.1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "A disk of {{ $labels.node }} has {{ $value | humanizePercentage }} free."
      - alert: HoldfastQuorumLost
        expr: max by (job) (holdfast_quorum_margin and holdfast_ring_enabled == 1) < 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The ring has no quorum. See 'holdfast cluster status'.
      - alert: HoldfastQuorumAtRisk
        expr: max by (job) (holdfast_quorum_margin and holdfast_ring_enabled == 1 and holdfast_quorum_expected_votes > 1) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The ring loses its quorum if one more voter fails.
      - alert: HoldfastRingDrift
        expr: min by (job) (holdfast_ring_drift) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: The running ring differs from the record. See 'holdfast cluster status'.

  - name: holdfast-servers
    rules:
      - alert: HoldfastControlPlaneDown
        expr: max by (job) (up{job=~"holdfast.*"}) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No server answers, or their database is away. A volume whose replica fails now holds its I/O.
      - alert: HoldfastServerDown
        expr: up{job=~"holdfast.*"} == 0 and on (job) max by (job) (up) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The server {{ $labels.instance }} does not answer. The others do its work."
      - alert: HoldfastProcessorStalled
        expr: max by (job, processor) (holdfast_processor_stalled{processor!~"kafka.*"}) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The processor {{ $labels.processor }} has events to handle, and handles none."
      - alert: HoldfastProcessorLagging
        expr: max by (job, processor) (holdfast_processor_lag_seconds{processor!~"kafka.*"}) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The processor {{ $labels.processor }} is over a minute behind the log."
      - alert: HoldfastKafkaLagging
        expr: max by (job) (holdfast_processor_lag_seconds{processor=~"kafka.*"}) > 300
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: Kafka is over 5 minutes behind the log. Nothing is lost meanwhile.
      - alert: HoldfastRecoveryPending
        expr: max by (job) (holdfast_recovery_pending) == 1
        labels: {severity: critical}
        annotations:
          summary: The log is older than a node's disks, so that node or the whole cluster waits. Run 'holdfast recover'.
      - alert: HoldfastControlPlaneBackupLate
        expr: >-
          max by (job, target) (holdfast_control_plane_backup_age_seconds)
          > on (job) group_left max by (job) (holdfast_control_plane_backup_interval_seconds > 0) + 1800
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The log has not been copied to the backup target {{ $labels.target }}. 'holdfast backup-target get' says why."
      - alert: HoldfastOverloaded
        expr: sum by (job, lane) (rate(holdfast_requests_overloaded_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Requests of {{ $labels.lane }} are being refused with 429."

# For "promtool test rules". Each alert is quiet in the 9th minute, and fires by the 60th.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: HoldfastVolumeFaulted
    interval: 1m
    input_series:
      - {series: 'holdfast_volumes{job="holdfast",instance="a",health="faulted"}', values: 0x9 2x60}
      - {series: 'holdfast_volumes{job="holdfast",instance="b",health="faulted"}', values: 0x9 2x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastVolumeFaulted"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastVolumeFaulted"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastVolumeFaulted",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastDataInDispute
    interval: 1m
    input_series:
      - {series: 'holdfast_volumes_in_dispute{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastDataInDispute"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastDataInDispute"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastDataInDispute",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastVolumeDegraded
    interval: 1m
    input_series:
      - {series: 'holdfast_volumes{job="holdfast",instance="a",health="degraded"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastVolumeDegraded"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastVolumeDegraded"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastVolumeDegraded",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastRebuildsKeepFailing
    interval: 1m
    input_series:
      - {series: 'holdfast_operations_ended_total{job="holdfast",instance="a",kind="rebuild",state="compensated"}', values: 7x9 7+1x60}
      - {series: 'holdfast_operations_ended_total{job="holdfast",instance="a",kind="rebuild",state="succeeded"}', values: 0+9x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastRebuildsKeepFailing"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastRebuildsKeepFailing"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastRebuildsKeepFailing",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastOperationStuck
    interval: 1m
    input_series:
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="attach"}', values: 0+60x70}
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="expand"}', values: 0+60x70}
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="snapshot"}', values: 0+60x70}
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="revert"}', values: 0+60x70}
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="drain"}', values: 0+60x70}
      # A healthy import.
      - {series: 'holdfast_saga_age_seconds{job="holdfast",instance="a",kind="create"}', values: 0+60x70}
      - {series: 'holdfast_saga_active_seconds{job="holdfast",instance="a",kind="create"}', values: 3x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastOperationStuck"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastOperationStuck"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastOperationStuck",alertstate="firing",job="holdfast",severity="warning",kind="attach"}', value: 1}
          - {labels: 'ALERTS{alertname="HoldfastOperationStuck",alertstate="firing",job="holdfast",severity="warning",kind="expand"}', value: 1}
          - {labels: 'ALERTS{alertname="HoldfastOperationStuck",alertstate="firing",job="holdfast",severity="warning",kind="snapshot"}', value: 1}
          - {labels: 'ALERTS{alertname="HoldfastOperationStuck",alertstate="firing",job="holdfast",severity="warning",kind="revert"}', value: 1}
  - name: HoldfastOperationVeryOld
    interval: 1m
    input_series:
      - {series: 'holdfast_saga_age_seconds{job="holdfast",instance="a",kind="drain"}', values: 85000+60x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastOperationVeryOld"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastOperationVeryOld"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastOperationVeryOld",alertstate="firing",job="holdfast",severity="warning",kind="drain"}', value: 1}
  - name: HoldfastOperationParked
    interval: 1m
    input_series:
      - {series: 'holdfast_operations_parked{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastOperationParked"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastOperationParked"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastOperationParked",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastNodeUnreachable
    interval: 1m
    input_series:
      - {series: 'holdfast_node_reachable{job="holdfast",instance="a",node="n1"}', values: 1x9 0x60}
      - {series: 'holdfast_node_reachable{job="holdfast",instance="a",node="n2"}', values: 1x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastNodeUnreachable"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastNodeUnreachable"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastNodeUnreachable",alertstate="firing",job="holdfast",severity="warning",node="n1"}', value: 1}
  - name: HoldfastDuplicateAgent
    interval: 1m
    input_series:
      - {series: 'holdfast_node_duplicate_agent{job="holdfast",instance="a",node="node-1"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastDuplicateAgent"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastDuplicateAgent"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastDuplicateAgent",alertstate="firing",job="holdfast",severity="critical",node="node-1"}', value: 1}
  - name: HoldfastOrdersKeepFailing
    interval: 1m
    input_series:
      - {series: 'holdfast_node_failing_orders{job="holdfast",instance="a",node="node-1"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastOrdersKeepFailing"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastOrdersKeepFailing"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastOrdersKeepFailing",alertstate="firing",job="holdfast",severity="warning",node="node-1"}', value: 1}
  - name: HoldfastDiskReadOnly
    interval: 1m
    input_series:
      - {series: 'holdfast_node_read_only_disks{job="holdfast",instance="a",node="node-1"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastDiskReadOnly"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastDiskReadOnly"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastDiskReadOnly",alertstate="firing",job="holdfast",severity="critical",node="node-1"}', value: 1}
  - name: HoldfastCapacityLow
    interval: 1m
    input_series:
      - {series: 'holdfast_node_reserved_bytes{job="holdfast",instance="a",node="n1"}', values: 150x9 180x60}
      - {series: 'holdfast_node_capacity_bytes{job="holdfast",instance="a",node="n1"}', values: 100x70}
      - {series: 'holdfast_over_provision_ratio{job="holdfast",instance="a"}', values: 2x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastCapacityLow"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastCapacityLow"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastCapacityLow",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastDiskOverPromised
    interval: 1m
    input_series:
      - {series: 'holdfast_disk_reserved_bytes{job="holdfast",instance="a",node="n1",disk="d"}', values: 200x29 201x40}
      - {series: 'holdfast_disk_capacity_bytes{job="holdfast",instance="a",node="n1",disk="d"}', values: 100x70}
      - {series: 'holdfast_over_provision_ratio{job="holdfast",instance="a"}', values: 2x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastDiskOverPromised"}', eval_time: 29m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastDiskOverPromised"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastDiskOverPromised",alertstate="firing",job="holdfast",severity="warning",node="n1",disk="d"}', value: 1}
  - name: HoldfastBackupsOverdue
    interval: 1m
    input_series:
      - {series: 'holdfast_backups_overdue{job="holdfast",instance="a"}', values: 1x9 0x9 2x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastBackupsOverdue",alertstate="firing"}', eval_time: 30m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastBackupsOverdue"}
        eval_time: 36m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastBackupsOverdue",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastBackupsDamaged
    interval: 1m
    input_series:
      - {series: 'holdfast_backups_damaged{job="holdfast",instance="a"}', values: 0x9 2x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastBackupsDamaged"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastBackupsDamaged"}
        eval_time: 16m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastBackupsDamaged",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastVolumeBackupOverdue
    interval: 1m
    input_series:
      - {series: 'holdfast_volume_backup_age_seconds{job="holdfast",volume="late",target="s3"}', values: 6000+60x20}
      - {series: 'holdfast_volume_backup_overdue{job="holdfast",volume="late",target="s3"}', values: 1x20}
      - {series: 'holdfast_volume_backup_age_seconds{job="holdfast",volume="never",target="s3"}', values: Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf Inf}
      - {series: 'holdfast_volume_backup_overdue{job="holdfast",volume="never",target="s3"}', values: 1x20}
      - {series: 'holdfast_volume_backup_age_seconds{job="holdfast",volume="monthly",target="s3"}', values: 900000+60x20}
      - {series: 'holdfast_volume_backup_overdue{job="holdfast",volume="monthly",target="s3"}', values: 0x20}
    alert_rule_test:
      - {alertname: HoldfastVolumeBackupOverdue, eval_time: 14m, exp_alerts: []}
      - alertname: HoldfastVolumeBackupOverdue
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: holdfast, volume: late, target: s3, severity: warning}
            exp_annotations: {summary: "late has no good backup on s3 from the last 2h 0m 0s. See 'holdfast volume get late'."}
          - exp_labels: {job: holdfast, volume: never, target: s3, severity: warning}
            exp_annotations: {summary: "never has no good backup on s3. See 'holdfast volume get never'."}
  - name: HoldfastScheduleRefused
    interval: 1m
    input_series:
      - {series: 'holdfast_schedules_refused{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastScheduleRefused"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastScheduleRefused"}
        eval_time: 11m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastScheduleRefused",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastDiskAlmostFull
    interval: 1m
    input_series:
      - {series: 'holdfast_disk_free_bytes{job="holdfast",instance="a",node="n1",disk="d"}', values: 11x9 9x60}
      - {series: 'holdfast_disk_size_bytes{job="holdfast",instance="a",node="n1",disk="d"}', values: 100x70}
      - {series: 'holdfast_disk_free_bytes{job="holdfast",instance="a",node="n1",disk="missing"}', values: 0x70}
      - {series: 'holdfast_disk_size_bytes{job="holdfast",instance="a",node="n1",disk="missing"}', values: 0x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastDiskAlmostFull"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastDiskAlmostFull"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastDiskAlmostFull",alertstate="firing",job="holdfast",severity="critical",node="n1",disk="d"}', value: 1}
  - name: HoldfastQuorumLost
    interval: 1m
    input_series:
      - {series: 'holdfast_quorum_margin{job="holdfast",instance="a"}', values: -1x70}
      - {series: 'holdfast_ring_enabled{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastQuorumLost"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastQuorumLost"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastQuorumLost",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastQuorumAtRisk
    interval: 1m
    input_series:
      - {series: 'holdfast_quorum_margin{job="holdfast",instance="a"}', values: 1x9 0x60}
      - {series: 'holdfast_ring_enabled{job="holdfast",instance="a"}', values: 1x70}
      - {series: 'holdfast_quorum_expected_votes{job="holdfast",instance="a"}', values: 3x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastQuorumAtRisk"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastQuorumAtRisk"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastQuorumAtRisk",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastRingDrift
    interval: 1m
    input_series:
      - {series: 'holdfast_ring_drift{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastRingDrift"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastRingDrift"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastRingDrift",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastControlPlaneDown
    interval: 1m
    input_series:
      - {series: 'up{job="holdfast",instance="a"}', values: 0x70}
      - {series: 'up{job="holdfast",instance="b"}', values: 1x9 0x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastControlPlaneDown"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastControlPlaneDown"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastControlPlaneDown",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastServerDown
    interval: 1m
    input_series:
      - {series: 'up{job="holdfast",instance="a"}', values: 1x9 0x60}
      - {series: 'up{job="holdfast",instance="b"}', values: 1x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastServerDown"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastServerDown"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastServerDown",alertstate="firing",job="holdfast",severity="warning",instance="a"}', value: 1}
  - name: HoldfastProcessorStalled
    interval: 1m
    input_series:
      - {series: 'holdfast_processor_stalled{job="holdfast",instance="a",processor="sagas"}', values: 0x9 1x60}
      - {series: 'holdfast_processor_stalled{job="holdfast",instance="a",processor="kafka"}', values: 1x70}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastProcessorStalled"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastProcessorStalled"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastProcessorStalled",alertstate="firing",job="holdfast",severity="critical",processor="sagas"}', value: 1}
  - name: HoldfastProcessorLagging
    interval: 1m
    input_series:
      - {series: 'holdfast_processor_lag_seconds{job="holdfast",instance="a",processor="views"}', values: 5x9 90x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastProcessorLagging"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastProcessorLagging"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastProcessorLagging",alertstate="firing",job="holdfast",severity="warning",processor="views"}', value: 1}
  - name: HoldfastKafkaLagging
    interval: 1m
    input_series:
      - {series: 'holdfast_processor_lag_seconds{job="holdfast",instance="a",processor="kafka"}', values: 200x9 400x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastKafkaLagging"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastKafkaLagging"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastKafkaLagging",alertstate="firing",job="holdfast",severity="warning"}', value: 1}
  - name: HoldfastRecoveryPending
    interval: 1m
    input_series:
      - {series: 'holdfast_recovery_pending{job="holdfast",instance="a"}', values: 0x9 1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastRecoveryPending"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastRecoveryPending"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastRecoveryPending",alertstate="firing",job="holdfast",severity="critical"}', value: 1}
  - name: HoldfastControlPlaneBackupLate
    interval: 1m
    input_series:
      - {series: 'holdfast_control_plane_backup_age_seconds{job="holdfast",instance="a",target="offsite"}', values: 0+60x70}
      - {series: 'holdfast_control_plane_backup_interval_seconds{job="holdfast",instance="a"}', values: 300x60 0x9}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastControlPlaneBackupLate"}', eval_time: 34m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastControlPlaneBackupLate"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastControlPlaneBackupLate",alertstate="firing",job="holdfast",severity="warning",target="offsite"}', value: 1}
      - {expr: 'ALERTS{alertname="HoldfastControlPlaneBackupLate"}', eval_time: 65m, exp_samples: []}
  - name: HoldfastOverloaded
    interval: 1m
    input_series:
      - {series: 'holdfast_requests_overloaded_total{job="holdfast",instance="a",lane="users"}', values: 3x9 3+1x60}
    promql_expr_test:
      - {expr: 'ALERTS{alertname="HoldfastOverloaded"}', eval_time: 9m, exp_samples: []}
      - expr: ALERTS{alertname="HoldfastOverloaded"}
        eval_time: 60m
        exp_samples:
          - {labels: 'ALERTS{alertname="HoldfastOverloaded",alertstate="firing",job="holdfast",severity="warning",lane="users"}', value: 1}

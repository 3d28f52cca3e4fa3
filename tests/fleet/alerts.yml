# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules". The host "sound" must raise no alert.
rule_files: [../../packaging/monitoring/alerts.yml]
evaluation_interval: 5m
tests:
  - interval: 5m
    input_series:
      - {series: 'mlx5_backport_healthy{instance="sound"}', values: 1x300}
      - {series: 'mlx5_backport_card_has_driver{instance="sound",address="a"}', values: 1 0 1x298}
      - {series: 'mlx5_backport_module_ours{instance="sound",kernel="old",module="mlx5_core"}', values: 1 1 stale}
      - {series: 'mlx5_backport_module_ours{instance="sound",kernel="new",module="mlx5_core"}', values: _ _ 1x298}
      - {series: 'mlx5_backport_kernel_running{instance="sound",kernel="new"}', values: 1x300}
      - {series: 'mlx5_backport_kernel_running{instance="sound",kernel="old"}', values: 0x300}
      - {series: 'mlx5_backport_kernel_problem{instance="sound",kernel="old"}', values: 1x300}
      - {series: 'mlx5_backport_kernel_state{instance="sound",kernel="old",state="installed"}', values: 1x300}
      - {series: 'mlx5_backport_fix_missing{instance="sound",kernel="old",fix="a"}', values: 1x300}
      - {series: 'node_textfile_mtime_seconds{instance="sound",file="/var/lib/mlx5.prom"}', values: 0+300x300}
      - {series: 'node_textfile_mtime_seconds{instance="sound",file="/var/lib/other.prom"}', values: 0x300}

      - {series: 'mlx5_backport_card_has_driver{instance="bare",address="a"}', values: 0x300}
      - {series: 'node_textfile_mtime_seconds{instance="bare",file="mlx5.prom"}', values: 0x300}

      - {series: 'mlx5_backport_healthy{instance="late"}', values: 1 1 0x298}
      - {series: 'mlx5_backport_module_ours{instance="late",kernel="old",module="mlx5_core"}', values: 1 1 stale}
      - {series: 'mlx5_backport_module_ours{instance="late",kernel="new",module="mlx5_core"}', values: _ _ 0x298}
      - {series: 'mlx5_backport_kernel_running{instance="late",kernel="new"}', values: _ _ 1x298}
      - {series: 'mlx5_backport_kernel_problem{instance="late",kernel="new"}', values: _ _ 1x298}

      - {series: 'mlx5_backport_kernel_running{instance="conflict",kernel="new"}', values: 1x300}
      - {series: 'mlx5_backport_kernel_state{instance="conflict",kernel="new",state="installed"}', values: 1x300}
      - {series: 'mlx5_backport_fix_missing{instance="conflict",kernel="new",fix="a"}', values: 1x300}
      - {series: 'mlx5_backport_fix_missing{instance="conflict",kernel="new",fix="b"}', values: 0x300}
      - {series: 'mlx5_backport_pick_missing{instance="conflict",kernel="new",pick="c"}', values: 1x300}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 4h
        exp_samples:
          - {labels: '{alertname="Mlx5CardHasNoDriver",instance="bare"}', value: 1}
          - {labels: '{alertname="Mlx5StatusIsStale",instance="bare"}', value: 1}
          - {labels: '{alertname="Mlx5BackToStockDriver",instance="late"}', value: 1}
          - {labels: '{alertname="Mlx5RunningKernelHasProblem",instance="late"}', value: 1}
          - {labels: '{alertname="Mlx5FixLeftOut",instance="conflict"}', value: 2}
      - expr: count by (instance) (ALERTS{alertstate="firing",alertname="Mlx5NeedsAttention"})
        eval_time: 24h30m
        exp_samples:
          - {labels: '{instance="late"}', value: 1}

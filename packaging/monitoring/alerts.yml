# SPDX-License-Identifier: GPL-2.0
# Prometheus's alerts for the gauges of "mlx5-backport status --prometheus". Add this file to rule_files.
groups:
  - name: mlx5-backport
    rules:
      - alert: Mlx5CardHasNoDriver
        expr: mlx5_backport_card_has_driver == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "No driver is bound to the card at {{ $labels.address }}. See 'dmesg' for the cause."

      - alert: Mlx5BackToStockDriver
        expr: >
          max without (kernel, module) (mlx5_backport_module_ours{module="mlx5_core"}) == 0
          and max without (kernel, module) (max_over_time(mlx5_backport_module_ours{module="mlx5_core"}[1d])) == 1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The host ran the fixed driver within the last day, and now runs the stock one. Run 'mlx5-backport status'."

      - alert: Mlx5RunningKernelHasProblem
        expr: mlx5_backport_kernel_problem == 1 and mlx5_backport_kernel_running == 1
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "The modules for the running kernel {{ $labels.kernel }} are missing or out of date. Run 'mlx5-backport status'."

      # A reboot that is due counts too, so this one waits.
      - alert: Mlx5NeedsAttention
        expr: mlx5_backport_healthy == 0
        for: 1d
        labels: {severity: warning}
        annotations:
          summary: "'mlx5-backport status' has had something to say for a day."

      - alert: Mlx5FixLeftOut
        expr: >
          (mlx5_backport_fix_missing == 1 or mlx5_backport_pick_missing == 1)
          and ignoring (fix, pick) mlx5_backport_kernel_running == 1
          and ignoring (fix, pick, state) mlx5_backport_kernel_state{state="installed"} == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "The modules for {{ $labels.kernel }} lack {{ $labels.fix }}{{ $labels.pick }}. 'mlx5-backport check' says why."

      # The other alerts mean nothing then.
      - alert: Mlx5StatusIsStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?mlx5[^/]*"} > 3 * 3600
        labels: {severity: warning}
        annotations:
          summary: "Nothing has run 'mlx5-backport status --prometheus' for three hours."

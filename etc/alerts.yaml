# SPDX-License-Identifier: GPL-2.0-or-later
# Sample rules for Prometheus's rule_files. They take the scrape job to be named workviz.
groups:
  - name: workviz
    rules:
      - alert: WorkvizDown
        expr: up{job="workviz"} == 0 or workviz_database_up == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: workviz serve, or its database, does not answer. Run workviz doctor.
      - alert: WorkvizMergeLags
        expr: workviz_merge_lag_seconds > 1800
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A part has waited over 30 minutes for a merge. Run workviz doctor.
      - alert: WorkvizDropsRecords
        expr: workviz_dropping_nodes > 0
        labels: { severity: warning }
        annotations:
          summary: Nodes dropped {{ $labels.kind }}s in the last day. workviz doctor names them.
      - alert: WorkvizApplicationWastes
        expr: >-
          sum by (application) (workviz_wasted_core_seconds) / scalar(sum(workviz_core_seconds)) > 0.1
        for: 6h
        labels: { severity: info }
        annotations:
          summary: "{{ $labels.application }} wasted over a tenth of the last day's core-hours."

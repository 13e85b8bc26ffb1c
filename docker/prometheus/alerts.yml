# One job is one fleet. docs/runbook.md says what to do for each alert.
groups:
  - name: checkgate
    rules:
      # The checks that were owed an answer: not those over the quota, nor callers' own mistakes.
      - record: job:checkgate_owed:rate1m
        expr: |
          sum by (job) (rate(checkgate_checks_total{
            outcome!="abandoned",
            reason!~"rate-limited|bad-request|not-found|method-not-allowed|upload-timeout|body-too-large"
          }[1m]))
      - record: job:checkgate_missed:rate1m
        expr: job:checkgate_owed:rate1m - sum by (job) (rate(checkgate_on_time_total[1m]))

      # The objective is 99.9% on time. At 14.4 times the 0.1% allowed, an hour uses 2% of a
      # month's budget. The short window ends the alert soon after the trouble.
      - alert: CheckgateSlaBurn
        expr: |
          sum_over_time(job:checkgate_missed:rate1m[5m]) / sum_over_time(job:checkgate_owed:rate1m[5m]) > 14.4 * 0.001
          and
          sum_over_time(job:checkgate_missed:rate1m[1h]) / sum_over_time(job:checkgate_owed:rate1m[1h]) > 14.4 * 0.001
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks get no healthy answer within the SLA"

      # At 3 times, a day uses 10%.
      - alert: CheckgateSlaSlowBurn
        expr: |
          sum_over_time(job:checkgate_missed:rate1m[2h]) / sum_over_time(job:checkgate_owed:rate1m[2h]) > 3 * 0.001
          and
          sum_over_time(job:checkgate_missed:rate1m[1d]) / sum_over_time(job:checkgate_owed:rate1m[1d]) > 3 * 0.001
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks get no healthy answer within the SLA"

      - alert: CheckgateShedding
        expr: |
          sum by (job, reason) (rate(checkgate_checks_total{reason=~"overloaded|rate-limited"}[1m]))
          / on (job) group_left sum by (job) (rate(checkgate_checks_total[1m])) > 0.01
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks are shed as {{ $labels.reason }}"

      # An average, as a breaker that keeps closing and opening would reset a plain "== 0".
      - alert: CheckgateBreakerOpen
        expr: min by (job, validator) (avg_over_time(checkgate_validator_up[1m])) < 0.75
        for: 1m
        labels: {severity: ticket}
        annotations:
          summary: "The breaker of {{ $labels.validator }} is open"

      - alert: CheckgateFallbackInUse
        expr: sum by (job) (rate(checkgate_checks_total{outcome="degraded"}[5m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanize }} checks a second get the fallback, not a validator's answer"

      - alert: CheckgateQuotaLocal
        expr: avg_over_time(checkgate_quota_shared[1m]) < 0.75
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis and keeps to its share of the rate limit"

      # The rules above are silent about a gateway that reports nothing.
      - alert: CheckgateDown
        expr: up{job="checkgate"} == 0
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"

      - alert: CheckgateFleetDown
        expr: absent(up{job="checkgate"} == 1)
        for: 1m
        labels: {severity: page}
        annotations:
          summary: No gateway answers scrapes

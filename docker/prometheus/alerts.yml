# The gateways of one job are one fleet. The job may have any name, and other targets too.
# Each route is judged alone, so that a busy one cannot hide the failure of a quiet one.
# The rules suit scrape and evaluation intervals from 5 s to 1 m: a rate spans at least three
# scrapes, and no single scrape of a gauge outlasts a "for".
# docs/runbook.md says what to do for each alert.
groups:
  - name: checkgate
    rules:
      # The checks that were owed an answer: not those over the quota, nor callers' own mistakes.
      - record: job_route:checkgate_owed:rate5m
        expr: |
          sum by (job, route) (rate(checkgate_checks_total{
            outcome!="abandoned",
            reason!~"rate-limited|bad-request|not-found|method-not-allowed|upload-timeout|body-too-large"
          }[5m]))
      - record: job_route:checkgate_missed:rate5m
        expr: job_route:checkgate_owed:rate5m - sum by (job, route) (rate(checkgate_on_time_total[5m]))
      - record: job_route:checkgate_abandoned:rate5m
        expr: sum by (job, route) (rate(checkgate_checks_total{outcome="abandoned"}[5m]))

      # The objective is 99.9% on time. At 14.4 times the 0.1% allowed, an hour uses 2% of a
      # month's budget. The short window ends the alert soon after the trouble.
      - alert: CheckgateSlaBurn
        expr: |
          job_route:checkgate_missed:rate5m / job_route:checkgate_owed:rate5m > 14.4 * 0.001
          and
          sum_over_time(job_route:checkgate_missed:rate5m[1h]) / sum_over_time(job_route:checkgate_owed:rate5m[1h]) > 14.4 * 0.001
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks on route {{ $labels.route }} get no healthy answer within the SLA"

      # At 3 times, a day uses 10%.
      - alert: CheckgateSlaSlowBurn
        expr: |
          sum_over_time(job_route:checkgate_missed:rate5m[2h]) / sum_over_time(job_route:checkgate_owed:rate5m[2h]) > 3 * 0.001
          and
          sum_over_time(job_route:checkgate_missed:rate5m[1d]) / sum_over_time(job_route:checkgate_owed:rate5m[1d]) > 3 * 0.001
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks on route {{ $labels.route }} get no healthy answer within the SLA"

      # The burn rules cannot see a hung validator if every caller gives up before the gateway does.
      # The last term, 30 checks in the window, ignores a few impatient callers of an idle fleet.
      - alert: CheckgateChecksAbandoned
        expr: |
          job_route:checkgate_abandoned:rate5m / (job_route:checkgate_abandoned:rate5m + job_route:checkgate_owed:rate5m) > 0.5
          and
          sum by (job, route) (rate(checkgate_on_time_total[5m])) / (job_route:checkgate_abandoned:rate5m + job_route:checkgate_owed:rate5m) < 0.05
          and
          job_route:checkgate_abandoned:rate5m > 0.1
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "Callers abandon {{ $value | humanizePercentage }} of checks on route {{ $labels.route }}, and almost none is answered on time"

      - alert: CheckgateShedding
        expr: |
          sum by (job, route, reason) (rate(checkgate_checks_total{reason=~"overloaded|rate-limited"}[3m]))
          / on (job, route) group_left sum by (job, route) (rate(checkgate_checks_total[3m])) > 0.01
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanizePercentage }} of checks on route {{ $labels.route }} are shed as {{ $labels.reason }}"

      # An average, as a breaker that keeps closing and opening would reset a plain "== 0".
      # The "and" drops an address as soon as it has left DNS.
      - alert: CheckgateBreakerOpen
        expr: |
          min by (job, route, validator, address) (avg_over_time(checkgate_validator_up[2m]) and checkgate_validator_up) < 0.75
        for: 3m
        labels: {severity: ticket}
        annotations:
          summary: 'The breaker of {{ $labels.validator }} ({{ or $labels.address "unresolved" }}) on route {{ $labels.route }} is open'

      - alert: CheckgateFallbackInUse
        expr: sum by (job, route) (rate(checkgate_checks_total{outcome="degraded"}[5m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: "{{ $value | humanize }} checks a second on route {{ $labels.route }} get the fallback or a stale answer"

      # A denial is a healthy answer, so no rule above sees a wrong or expired key. The first term, 15
      # denials in the window, ignores one visitor who is not signed in.
      - alert: CheckgateOnlyDenials
        expr: |
          sum by (job, route, validator) (rate(checkgate_answers_total{status=~"401|403"}[5m])) > 0.05
          and
          sum by (job, route, validator) (rate(checkgate_answers_total{status!~"401|403"}[5m])) == 0
          and on (job, route)
          sum by (job, route) (max_over_time(checkgate_answers_total{status=~"200|2xx"}[1d])) > 0
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.validator }} on route {{ $labels.route }} gives only 401 or 403, where checks used to be approved"

      - alert: CheckgateQuotaLocal
        expr: avg_over_time(checkgate_quota_shared[2m]) < 0.75
        for: 3m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} cannot use Redis and keeps to its share of the rate limit of route {{ $labels.route }}"

      - alert: CheckgateReloadRefused
        expr: checkgate_reload_refused == 1
        for: 3m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} refused its new settings and runs on the old ones"

      # The rules above are silent about a gateway that reports nothing. A target is a gateway if it
      # said so in the last day; "pod" tells it from a later pod at the same address. A removed
      # target keeps its last "up" for a little over two scrape intervals, which the "for" outlasts.
      - alert: CheckgateDown
        expr: up == 0 and on (job, instance, pod) last_over_time(checkgate_instance_info[1d])
        for: 3m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.instance }} does not answer scrapes"

      - alert: CheckgateFleetDown
        expr: absent(checkgate_instance_info)
        for: 2m
        labels: {severity: page}
        annotations:
          summary: No gateway answers scrapes

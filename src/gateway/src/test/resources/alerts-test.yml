# For "promtool test rules". Each series counts per minute, and StandIT also runs a copy resampled
# to 15 s. There a run such as 0+60x9 or 1x9 still lasts ten minutes, and a bare value is still a
# single scrape.
# The extra 1ms keeps scrapes of counters off the instants of evaluation, as in real life.
# Otherwise Prometheus 2 finds a sample at both ends of a range, which hides one that is too short.
rule_files: [../../../docker/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: callers' mistakes, a few misses, a restart and one bad scrape raise nothing
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+60000x9 0+60000x70
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+59940x9 0+59940x70
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="body-too-large"}
        values: 0+18000x9 0+18000x70
      - series: checkgate_checks_total{job="pods", route="a", outcome="degraded", reason="timeout"}
        values: 0x80
      - series: checkgate_checks_total{job="pods", route="a", outcome="abandoned", reason="none"}
        values: 0+600x9 0+600x70
      - series: checkgate_validator_up{job="pods", route="a", validator="a", address="10.0.0.1"}
        values: 0 1x9 0 1x70
      - series: checkgate_quota_shared{job="pods", route="a"}
        values: 0 1x9 0 1x70
      - series: up{job="pods"}
        values: 1x9 0 1x70
      - series: checkgate_instance_info{job="pods", name="gate"}
        values: 1x9 stale 1x70
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[2h])
        eval_time: 75m
        exp_samples: []

  - name: late answers burn the budget, and the page ends soon after they do
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+6000x90
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+6000x59 360000+5400x19 468000+6000x10
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 65m, exp_alerts: []}
      - alertname: CheckgateSlaBurn
        eval_time: 75m
        exp_alerts:
          - exp_labels: {job: pods, route: a, severity: page}
            exp_annotations: {summary: 10% of checks on route a get no healthy answer within the SLA}
      - {alertname: CheckgateSlaBurn, eval_time: 86m, exp_alerts: []}

  - name: a busy route does not hide the failure of a quiet one, and unknown paths raise nothing
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+300000x11
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+300000x11
      - series: checkgate_checks_total{job="pods", route="b", outcome="refused", reason="timeout"}
        values: 0+60x11
      - series: checkgate_on_time_total{job="pods", route="b"}
        values: 0x11
      - series: checkgate_checks_total{job="pods", outcome="refused", reason="not-found"}
        values: 0+6000x11
    alert_rule_test:
      - alertname: CheckgateSlaBurn
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: b, severity: page}
            exp_annotations: {summary: 100% of checks on route b get no healthy answer within the SLA}

  - name: a lost scrape interrupts no alert
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+5400x6 _ 43200+5400x4
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+5400x6 _ 43200+5400x4
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="overloaded"}
        values: 0+600x6 _ 4800+600x4
    alert_rule_test:
      - alertname: CheckgateSlaBurn
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: a, severity: page}
            exp_annotations: {summary: 10% of checks on route a get no healthy answer within the SLA}
      - alertname: CheckgateShedding
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: a, reason: overloaded, severity: ticket}
            exp_annotations: {summary: 10% of checks on route a are shed as overloaded}

  - name: a slow burn is a ticket, not a page
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+11940x70
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="timeout"}
        values: 0+60x70
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+11940x70
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 65m, exp_alerts: []}
      - {alertname: CheckgateSlaSlowBurn, eval_time: 55m, exp_alerts: []}
      - alertname: CheckgateSlaSlowBurn
        eval_time: 65m
        exp_alerts:
          - exp_labels: {job: pods, route: a, severity: ticket}
            exp_annotations: {summary: 0.5% of checks on route a get no healthy answer within the SLA}

  - name: callers leave before a hung validator times out, even amid checks over the quota
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="abandoned", reason="none"}
        values: 0+600x9 6000x10
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="rate-limited"}
        values: 0+6000x20
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0x9 0+600x10
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0x9 0+600x10
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 5m, exp_alerts: []}
      - alertname: CheckgateChecksAbandoned
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: pods, route: a, severity: page}
            exp_annotations: {summary: "Callers abandon 100% of checks on route a, and almost none is answered on time"}
      - {alertname: CheckgateChecksAbandoned, eval_time: 12m, exp_alerts: []}

  - name: impatient callers are no outage on a busy fleet or an idle one, nor the cause of another
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="busy", outcome="abandoned", reason="none"}
        values: 0+4800x15
      - series: checkgate_checks_total{job="busy", outcome="answered", reason="none"}
        values: 0+1200x15
      - series: checkgate_on_time_total{job="busy"}
        values: 0+1200x15
      - series: checkgate_checks_total{job="idle", outcome="abandoned", reason="none"}
        values: 0+4x15
      - series: checkgate_checks_total{job="idle", outcome="answered", reason="none"}
        values: 0x15
      - series: checkgate_on_time_total{job="idle"}
        values: 0x15
      - series: checkgate_checks_total{job="failing", outcome="abandoned", reason="none"}
        values: 0+600x15
      - series: checkgate_checks_total{job="failing", outcome="refused", reason="timeout"}
        values: 0+5400x15
      - series: checkgate_on_time_total{job="failing"}
        values: 0x15
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="CheckgateChecksAbandoned"}[1h])
        eval_time: 15m
        exp_samples: []

  - name: checks over the quota are shed, but burn no budget
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+4500x10
      - series: checkgate_on_time_total{job="pods", route="a"}
        values: 0+4500x10
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="rate-limited"}
        values: 0+1500x10
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 8m, exp_alerts: []}
      - {alertname: CheckgateShedding, eval_time: 4m, exp_alerts: []}
      - alertname: CheckgateShedding
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: a, reason: rate-limited, severity: ticket}
            exp_annotations: {summary: 25% of checks on route a are shed as rate-limited}

  - name: a minute of shedding is no ticket
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+6000x15
      - series: checkgate_checks_total{job="pods", route="a", outcome="refused", reason="rate-limited"}
        values: 0x4 0+6000x0 6000x9
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="CheckgateShedding", alertstate="firing"}[1h])
        eval_time: 15m
        exp_samples: []

  - name: the fallback hides neither shedding nor itself
    interval: 1m1ms
    input_series:
      - series: checkgate_checks_total{job="pods", route="a", outcome="answered", reason="none"}
        values: 0+648x10
      - series: checkgate_checks_total{job="pods", route="a", outcome="degraded", reason="overloaded"}
        values: 0+72x10
    alert_rule_test:
      - alertname: CheckgateShedding
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: a, reason: overloaded, severity: ticket}
            exp_annotations: {summary: 10% of checks on route a are shed as overloaded}
      - alertname: CheckgateFallbackInUse
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: pods, route: a, severity: ticket}
            exp_annotations: {summary: "1.2 checks a second on route a get the fallback or a stale answer"}

  - name: a breaker that flaps on one gateway, an unresolved name, and a gateway without Redis
    interval: 1m
    input_series:
      - series: checkgate_validator_up{job="pods", route="a", instance="one", validator="a", address="10.0.0.1"}
        values: 0x0 1 0x0 1 0x0 1 0x0 1 0x0 1
      - series: checkgate_validator_up{job="pods", route="a", instance="two", validator="a", address="10.0.0.1"}
        values: 1x5
      - series: checkgate_validator_up{job="pods", route="a", instance="one", validator="a", address="10.0.0.2"}
        values: 1x5
      - series: checkgate_validator_up{job="pods", route="a", instance="one", validator="b"}
        values: 0x5
      - series: checkgate_quota_shared{job="pods", route="a", instance="one"}
        values: 1x5
      - series: checkgate_quota_shared{job="pods", route="a", instance="two"}
        values: 0x5
    alert_rule_test:
      - alertname: CheckgateBreakerOpen
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: pods, route: a, validator: a, address: 10.0.0.1, severity: ticket}
            exp_annotations: {summary: The breaker of a (10.0.0.1) on route a is open}
          - exp_labels: {job: pods, route: a, validator: b, severity: ticket}
            exp_annotations: {summary: The breaker of b (unresolved) on route a is open}
      - alertname: CheckgateQuotaLocal
        eval_time: 5m
        exp_alerts:
          - exp_labels: {job: pods, route: a, instance: two, severity: ticket}
            exp_annotations: {summary: two cannot use Redis and keeps to its share of the rate limit of route a}

  - name: rollouts and other people's pods raise nothing
    interval: 1m
    input_series:
      # A pod that fails its last scrape. Prometheus takes over two intervals to mark it as gone.
      - series: up{job="kubernetes-pods", instance="one", pod="old"}
        values: 1x4 0x2 stale
      - series: checkgate_instance_info{job="kubernetes-pods", instance="one", pod="old", name="old"}
        values: 1x4 stale
      - series: up{job="kubernetes-pods", instance="two", pod="new"}
        values: 0x3 1x16
      - series: checkgate_instance_info{job="kubernetes-pods", instance="two", pod="new", name="new"}
        values: _x4 1x16
      - series: up{job="kubernetes-pods", instance="three", pod="unrelated"}
        values: 0x20
      - series: up{job="kubernetes-pods", instance="one", pod="heir-to-the-address"}
        values: _x10 0x10
      # A validator that stops two minutes before its address leaves DNS.
      - series: checkgate_validator_up{job="kubernetes-pods", validator="a", address="10.0.0.1"}
        values: 1x4 0x1 stale
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 20m
        exp_samples: []

  - name: one gateway goes, then the other, while an unrelated pod stays up
    interval: 1m
    input_series:
      - series: up{job="kubernetes-pods", instance="one"}
        values: 1x1 0x20
      - series: checkgate_instance_info{job="kubernetes-pods", instance="one", name="gate-1"}
        values: 1x1 stale
      - series: up{job="kubernetes-pods", instance="two"}
        values: 1x9 stale
      - series: checkgate_instance_info{job="kubernetes-pods", instance="two", name="gate-2"}
        values: 1x9 stale
      - series: up{job="kubernetes-pods", instance="unrelated"}
        values: 1x20
    alert_rule_test:
      - {alertname: CheckgateDown, eval_time: 4m, exp_alerts: []}
      - alertname: CheckgateDown
        eval_time: 5m
        exp_alerts: &down
          - exp_labels: {job: kubernetes-pods, instance: one, severity: ticket}
            exp_annotations: {summary: one does not answer scrapes}
      - {alertname: CheckgateDown, eval_time: 20m, exp_alerts: *down}
      - {alertname: CheckgateFleetDown, eval_time: 11m, exp_alerts: []}
      - alertname: CheckgateFleetDown
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: No gateway answers scrapes}

  - name: a refused reload that is mended at once, and one that is not
    interval: 1m
    input_series:
      - series: checkgate_reload_refused{job="checkgate", instance="mended"}
        values: 0x1 1x0 0x20
      - series: checkgate_reload_refused{job="checkgate", instance="left"}
        values: 0x1 1x20
    alert_rule_test:
      - {alertname: CheckgateReloadRefused, eval_time: 4m, exp_alerts: []}
      - alertname: CheckgateReloadRefused
        eval_time: 6m
        exp_alerts:
          - exp_labels: {job: checkgate, instance: left, severity: ticket}
            exp_annotations: {summary: left refused its new settings and runs on the old ones}

  - name: only a validator that used to approve, and now only denies
    interval: 1m1ms
    input_series:
      - series: checkgate_answers_total{job="pods", route="a", validator="expired", status="200"}
        values: 0+600x9 6000x20
      - series: checkgate_answers_total{job="pods", route="a", validator="expired", status="401"}
        values: 0x9 0+600x20
      - series: checkgate_answers_total{job="pods", route="b", validator="strict", status="200"}
        values: 0+6x30
      - series: checkgate_answers_total{job="pods", route="b", validator="strict", status="403"}
        values: 0+600x30
      - series: checkgate_answers_total{job="pods", route="c", validator="never", status="200"}
        values: 0x30
      - series: checkgate_answers_total{job="pods", route="c", validator="never", status="403"}
        values: 0+600x30
    alert_rule_test:
      - {alertname: CheckgateOnlyDenials, eval_time: 14m, exp_alerts: []}
      - alertname: CheckgateOnlyDenials
        eval_time: 20m
        exp_alerts:
          - exp_labels: {job: pods, route: a, validator: expired, severity: page}
            exp_annotations: {summary: "expired on route a gives only 401 or 403, where checks used to be approved"}

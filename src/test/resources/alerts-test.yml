# For "promtool test rules". Each series counts per 15 s.
rule_files: [../../../docker/prometheus/alerts.yml]
evaluation_interval: 15s

tests:
  - name: callers' mistakes, a few misses and a restart raise nothing
    interval: 15s
    input_series:
      - series: checkgate_checks_total{job="checkgate", outcome="answered", reason="none"}
        values: 0+15000x40 0+15000x400
      - series: checkgate_on_time_total{job="checkgate"}
        values: 0+14990x40 0+14990x400
      - series: checkgate_checks_total{job="checkgate", outcome="refused", reason="body-too-large"}
        values: 0+5000x40 0+5000x400
      - series: checkgate_checks_total{job="checkgate", outcome="degraded", reason="timeout"}
        values: 0x441
      - series: checkgate_validator_up{job="checkgate", validator="a"}
        values: 1x39 0 1x400
      - series: checkgate_quota_shared{job="checkgate"}
        values: 1x39 0 1x400
      - series: up{job="checkgate"}
        values: 1x39 0 1x400
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[2h])
        eval_time: 100m
        exp_samples: []

  - name: late answers burn the budget, and the page ends soon after they do
    interval: 15s
    input_series:
      - series: checkgate_checks_total{job="checkgate", outcome="answered", reason="none"}
        values: 0+1000x400
      - series: checkgate_on_time_total{job="checkgate"}
        values: 0+1000x240 240900+900x79 313000+1000x79
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 65m, exp_alerts: []}
      - alertname: CheckgateSlaBurn
        eval_time: 75m
        exp_alerts:
          - exp_labels: {job: checkgate, severity: page}
            exp_annotations: {summary: 10% of checks get no healthy answer within the SLA}
      - {alertname: CheckgateSlaBurn, eval_time: 87m, exp_alerts: []}

  - name: a slow burn is a ticket, not a page
    interval: 15s
    input_series:
      - series: checkgate_checks_total{job="checkgate", outcome="answered", reason="none"}
        values: 0+995x300
      - series: checkgate_checks_total{job="checkgate", outcome="refused", reason="timeout"}
        values: 0+5x300
      - series: checkgate_on_time_total{job="checkgate"}
        values: 0+995x300
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 70m, exp_alerts: []}
      - alertname: CheckgateSlaSlowBurn
        eval_time: 70m
        exp_alerts:
          - exp_labels: {job: checkgate, severity: ticket}
            exp_annotations: {summary: 0.5% of checks get no healthy answer within the SLA}

  - name: checks over the quota are shed, but burn no budget
    interval: 15s
    input_series:
      - series: checkgate_checks_total{job="checkgate", outcome="answered", reason="none"}
        values: 0+750x40
      - series: checkgate_on_time_total{job="checkgate"}
        values: 0+750x40
      - series: checkgate_checks_total{job="checkgate", outcome="refused", reason="rate-limited"}
        values: 0+250x40
    alert_rule_test:
      - {alertname: CheckgateSlaBurn, eval_time: 8m, exp_alerts: []}
      - {alertname: CheckgateShedding, eval_time: 4m, exp_alerts: []}
      - alertname: CheckgateShedding
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: checkgate, reason: rate-limited, severity: ticket}
            exp_annotations: {summary: 25% of checks are shed as rate-limited}

  - name: the fallback hides neither shedding nor itself
    interval: 15s
    input_series:
      - series: checkgate_checks_total{job="checkgate", outcome="answered", reason="none"}
        values: 0+1350x40
      - series: checkgate_checks_total{job="checkgate", outcome="degraded", reason="overloaded"}
        values: 0+150x40
    alert_rule_test:
      - alertname: CheckgateShedding
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: checkgate, reason: overloaded, severity: ticket}
            exp_annotations: {summary: 10% of checks are shed as overloaded}
      - alertname: CheckgateFallbackInUse
        eval_time: 8m
        exp_alerts:
          - exp_labels: {job: checkgate, severity: ticket}
            exp_annotations: {summary: "10 checks a second get the fallback, not a validator's answer"}

  - name: a breaker that flaps on one gateway, and a gateway without Redis
    interval: 15s
    input_series:
      - series: checkgate_validator_up{job="checkgate", instance="one", validator="a"}
        values: 0 0 1 0 0 1 0 0 1 0 0 1 0
      - series: checkgate_validator_up{job="checkgate", instance="two", validator="a"}
        values: 1x12
      - series: checkgate_validator_up{job="checkgate", instance="one", validator="b"}
        values: 1x12
      - series: checkgate_quota_shared{job="checkgate", instance="one"}
        values: 1x12
      - series: checkgate_quota_shared{job="checkgate", instance="two"}
        values: 0x12
    alert_rule_test:
      - alertname: CheckgateBreakerOpen
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: checkgate, validator: a, severity: ticket}
            exp_annotations: {summary: The breaker of a is open}
      - alertname: CheckgateQuotaLocal
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: checkgate, instance: two, severity: ticket}
            exp_annotations: {summary: two cannot use Redis and keeps to its share of the rate limit}

  - name: one gateway goes, then the other
    interval: 15s
    input_series:
      - {series: 'up{job="checkgate", instance="one"}', values: 0x24}
      - {series: 'up{job="checkgate", instance="two"}', values: 1x12 0x11}
    alert_rule_test:
      - alertname: CheckgateDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {job: checkgate, instance: one, severity: ticket}
            exp_annotations: {summary: one does not answer scrapes}
      - {alertname: CheckgateFleetDown, eval_time: 3m, exp_alerts: []}
      - alertname: CheckgateFleetDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: page}
            exp_annotations: {summary: No gateway answers scrapes}

// Turns /metrics into a reading, and two readings into rates.

const SAMPLE = /^(\w+)(?:\{(.*)\})? (\S+)$/s;
const LABEL = /(\w+)="((?:[^"\\]|\\.)*)"/g;

export const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

function parse(text) {
  const unescape = (value) => value.replace(/\\(.)/g, (_, c) => (c === 'n' ? '\n' : c));
  return text.split('\n').flatMap((line) => {
    const [, metric, labels = '', value] = SAMPLE.exec(line) ?? [];
    const pairs = [...labels.matchAll(LABEL)].map(([, key, raw]) => [key, unescape(raw)]);
    return metric ? [{ ...Object.fromEntries(pairs), metric, value: Number(value) }] : [];
  });
}

/** Each route's state and counts, at one moment of the gateway's own clock. */
export function reading(text) {
  const samples = parse(text);
  const routes = samples.filter(({ metric }) => metric === 'checkgate_route_info').sort((a, b) => a.route.localeCompare(b.route));
  const labelled = (name) => samples.filter(({ route }) => route === name);
  // With one route, a request for any other path was meant for it.
  const shared = [...labelled(undefined), ...(routes.length === 1 ? labelled('') : [])];
  return routes.map(({ route, path, methods }) => ({ route, path, methods, ...ofRoute([...labelled(route), ...shared]) }));
}

function ofRoute(samples) {
  const all = (name) => samples.filter((sample) => sample.metric === `checkgate_${name}`);
  const one = (name) => sum(all(name).map((sample) => sample.value));
  const of = (name, { validator, address }) =>
    all(name).find((sample) => sample.validator === validator && sample.address === address)?.value ?? 0;
  const jvm = (metric) => samples.find((sample) => sample.metric === metric)?.value;
  return {
    name: all('instance_info')[0].name,
    startedAt: jvm('process_start_time_seconds'),
    uptime: jvm('process_uptime_seconds'),
    cpuSeconds: jvm('process_cpu_time_ns_total') / 1e9 / jvm('system_cpu_count'),
    slaMs: one('sla_seconds') * 1000,
    limit: one('limit'),
    ceiling: one('limit_ceiling'),
    inFlight: one('in_flight'),
    waiting: one('waiting'),
    connections: one('connections'),
    bodyShare: one('body_held_bytes') / one('body_budget_bytes'),
    checks: all('checks_total'),
    buckets: all('latency_seconds_bucket'),
    onTime: one('on_time_total'),
    refusals: all('refusals_total'),
    classChecks: all('priority_checks_total'),
    classOnTime: all('priority_on_time_total'),
    validators: all('validator_up').map((sample) => ({
      name: sample.validator.includes(sample.address ?? '') ? sample.validator : `${sample.validator} at ${sample.address}`,
      up: sample.value === 1,
      inFlight: of('validator_in_flight', sample),
      latencyMs: of('validator_latency_seconds', sample) * 1000,
    })),
  };
}

/** The last reading's state, with rates a second since the first. All are of one route and one process. */
export function rates(readings) {
  const [first, last] = [readings[0], readings.at(-1)];
  const seconds = last.uptime - first.uptime;
  const rate = (key) => (last[key] - first[key]) / seconds;
  // A process lists the same series in the same order at every scrape.
  const rateOfEach = (key) =>
    last[key].map((sample, i) => ({ ...sample, value: (sample.value - first[key][i].value) / seconds }));
  const checks = rateOfEach('checks');
  const where = (test) => sum(checks.filter(test).map((sample) => sample.value));
  const reasons = checks.map((sample) => sample.reason).filter((reason) => reason !== 'none');
  const buckets = rateOfEach('buckets');
  const classOnTime = rateOfEach('classOnTime');
  return {
    ...last,
    offered: where(() => true),
    healthy: where(({ outcome, reason }) => outcome === 'answered' && reason === 'none'),
    degraded: where(({ outcome }) => outcome === 'degraded'),
    abandoned: where(({ outcome }) => outcome === 'abandoned'),
    reasons: Object.fromEntries(reasons.map((name) => [name, where(({ reason }) => reason === name)])),
    onTime: rate('onTime'),
    cpuShare: rate('cpuSeconds'),
    refusals: rateOfEach('refusals'),
    classes: rateOfEach('classChecks').map(({ priority, value }, i) => ({ priority, offered: value, onTime: classOnTime[i].value })),
    p50: quantileMs(buckets, 0.5),
    p99: quantileMs(buckets, 0.99),
  };
}

/** Interpolates within a bucket, as Prometheus does. Null if no check ended. */
function quantileMs(buckets, share) {
  const rank = share * buckets.at(-1).value;
  if (rank <= 0) return null;
  const i = buckets.findIndex(({ value }) => value >= rank);
  const [below, above] = [buckets[i - 1] ?? { le: 0, value: 0 }, buckets[i]];
  const width = above.le === '+Inf' ? 0 : above.le - below.le;
  return 1000 * (Number(below.le) + (width * (rank - below.value)) / (above.value - below.value));
}

// Polls /metrics and draws it. Names from the gateway are only ever set as text.

import { Chart, HISTORY_SECONDS, number } from './chart.js';
import { rates, reading, sum } from './meters.js';
import { TOLERATED_SHARE, UNREACHABLE, severity, verdict } from './verdict.js';

const POLL_MS = 1000;
const PATIENCE_MS = 3000;
/** The verdict and the large figures span this many polls, which keeps them steady. */
const STEADY_POLLS = 3;

const REASON_COLOURS = {
  overloaded: 'amber',
  timeout: 'red',
  'rate-limited': 'blue',
  'validator-down': 'violet',
  'validator-unreachable': 'pink',
  'validator-broken': 'teal',
  'validator-busy': 'green',
  'validator-error': 'text',
};

const $ = (selector) => document.querySelector(selector);
// Rounded down, so that 100% means all.
const percent = (share) => `${Math.floor(1000 * Math.min(1, share)) / 10}%`;

/** Each reading and each point holds a list with an entry for every route. */
let readings = [];
let history = [];
/** The name of the route that the headline and the charts are about, and its points. */
let shown;
let points = [];
/** By route, from /callers. */
let heaviest = {};

const PANELS = [
  {
    id: 'load',
    figure: (now) => (now.offered ? `${percent(now.onTime / now.offered)} on time` : '–'),
    lines: () => [
      { label: 'offered', colour: 'blue', value: (r) => r.offered },
      { label: 'on time', colour: 'green', filled: true, value: (r) => r.onTime },
      ...ifSeen([{ label: 'fallback', colour: 'violet', value: (r) => r.degraded }]),
    ],
  },
  {
    id: 'latency',
    figure: (now) => (now.p99 === null ? '–' : `p99 ${number(now.p99)} ms`),
    lines: () => [
      { label: 'SLA', colour: 'red', dashed: true, value: (r) => r.slaMs },
      { label: 'p99', colour: 'violet', value: (r) => r.p99 },
      { label: 'median', colour: 'blue', value: (r) => r.p50 },
    ],
  },
  {
    id: 'slots',
    figure: (now) => `${number(now.inFlight)} of ${number(now.limit)}`,
    lines: () => [
      { label: 'in flight', colour: 'blue', filled: true, value: (r) => r.inFlight },
      { label: 'limit', colour: 'amber', dashed: true, mayOverflow: true, value: (r) => r.limit },
      { label: 'waiting', colour: 'violet', value: (r) => r.waiting },
    ],
  },
  {
    id: 'refusals',
    figure: (now) => `${number(sum(Object.values(now.reasons)))} a second`,
    lines: () => {
      const reasons = Object.keys(points.findLast((point) => point.rates)?.rates.reasons ?? {});
      const seen = ifSeen(
        reasons.map((label) => ({ label, colour: REASON_COLOURS[label] ?? 'muted', value: (r) => r.reasons[label] })),
      );
      return seen.length ? seen : [{ label: 'refusals', colour: 'muted', value: () => 0 }];
    },
  },
].map((panel) => ({ ...panel, chart: new Chart($(`#${panel.id} .chart`)) }));

function ifSeen(lines) {
  return lines.filter(({ value }) => points.some((point) => point.rates && value(point.rates) > 0));
}

function drawCharts() {
  points = history.map(({ time, routes }) => ({ time, rates: routes.find(({ route }) => route === shown) ?? null }));
  if (points.length) PANELS.forEach(({ chart, lines }) => chart.draw(points, lines()));
}

function addPoint(routes) {
  const time = (performance.timeOrigin + performance.now()) / 1000;
  history = [...history.filter((point) => point.time > time - HISTORY_SECONDS), { time, routes }];
}

function showVerdict({ kind, headline, explanation }) {
  document.body.dataset.verdict = kind;
  document.title = `${headline} · Checkgate`;
  setText($('#headline'), headline);
  $('#explanation').textContent = explanation;
  document.querySelectorAll('.path li').forEach((party) => party.classList.toggle('blamed', party.id === kind));
}

function showFigures(now) {
  const up = now.validators.filter((validator) => validator.up).length;
  $('#name').textContent = now.name;
  $('#caller p').textContent = `${number(now.offered)} a second\nconnections: ${number(now.connections)}`;
  $('#gateway p').textContent = `CPU ${percent(now.cpuShare)}\nbody memory ${percent(now.bodyShare)}`;
  $('#validator p').textContent = `${up} of ${now.validators.length} up\nlimit ${number(now.limit)} of ${number(now.ceiling)}`;
  PANELS.forEach(({ id, figure }) => ($(`#${id} output`).textContent = figure(now)));
  fillTable($('#members'), now.validators, showValidator);
  fillTable($('#classes'), now.classes, ({ priority, offered, onTime }, row) =>
    showShare(row, priority, offered ? onTime / offered : null, [number(offered)]),
  );
  fillTable($('#callers'), Object.hasOwn(heaviest, now.route) ? heaviest[now.route] : [], (each, row) =>
    showShare(row, each.caller || '(unnamed)', each.onTime, [number(each.perSecond), percent(each.validatorTime)]),
  );
}

function showShare(row, name, onTime, more) {
  row.className = onTime === null ? '' : 1 - onTime > TOLERATED_SHARE ? 'down' : 'up';
  fillCells(row, [name, onTime === null ? '–' : percent(onTime), ...more]);
}

function fillTable(body, items, showItem) {
  body.closest('section').hidden = items.length === 0;
  items.forEach((item, i) => showItem(item, body.rows[i] ?? body.insertRow()));
  [...body.rows].slice(items.length).forEach((row) => row.remove());
}

function fillCells(row, texts, first = 0) {
  texts.forEach((text, i) => setText(row.cells[first + i] ?? row.insertCell(), text));
}

/** Left alone, text can be selected and copied, and a screen reader does not announce it again. */
function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function showRoute(now, row) {
  const link = row.querySelector('a') ?? row.insertCell().appendChild(document.createElement('a'));
  const picked = location.hash === `#${now.route}`;
  link.href = picked ? '#' : `#${now.route}`;
  link.title = picked ? 'Follow the route that is doing worst' : 'Show this route';
  link.ariaCurrent = now.route === shown;
  setText(link, now.route);
  row.className = severity(now) > 0 ? 'down' : 'up';
  const onTime = now.offered ? percent(now.onTime / now.offered) : '–';
  fillCells(row, [onTime, number(now.offered), `${now.methods} ${now.path}`], 1);
}

/** The route that the address picks, or else the one doing worst. A tie keeps the one that is shown. */
function pick(routes) {
  const rank = (now) => (location.hash === `#${now.route}` ? Infinity : Math.ceil(10 * severity(now)));
  return [...routes].sort((a, b) => rank(b) - rank(a) || (b.route === shown) - (a.route === shown))[0];
}

function ratesOfEach(some) {
  return some[0].map((route, i) => rates(some.map((routes) => routes[i])));
}

function show() {
  if (readings.length > 1) {
    const routes = ratesOfEach(readings);
    const now = pick(routes);
    shown = now.route;
    const { headline, ...rest } = verdict(now);
    showVerdict({ ...rest, headline: routes.length > 1 ? `Route ${shown}: ${headline}` : headline });
    showFigures(now);
    fillTable($('#routes'), routes.length > 1 ? routes : [], showRoute);
  }
  drawCharts();
}

function showValidator({ name, up, inFlight, latencyMs }, row) {
  row.className = up ? 'up' : 'down';
  fillCells(row, [name, up ? 'Up' : 'Breaker open', number(inFlight), latencyMs ? `${number(latencyMs)} ms` : '–']);
}

async function read() {
  try {
    const [metrics, callers] = await Promise.all(['metrics', 'callers'].map((path) => fetch(path, { signal: AbortSignal.timeout(PATIENCE_MS) })));
    heaviest = await callers.json();
    return metrics.ok ? reading(await metrics.text()) : null;
  } catch {
    return null;
  }
}

async function poll() {
  const latest = await read();
  setTimeout(poll, POLL_MS);
  if (!latest) {
    readings = [];
    showVerdict(UNREACHABLE);
    addPoint([]);
  } else {
    // Counters start again with the process.
    readings = [...readings.filter(([{ startedAt }]) => startedAt === latest[0].startedAt).slice(-STEADY_POLLS), latest];
    if (readings.length > 1) addPoint(ratesOfEach(readings.slice(-2)));
  }
  show();
}

addEventListener('hashchange', show);
addEventListener('resize', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
poll();

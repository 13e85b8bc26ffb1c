// Polls /metrics and draws it. Names from the gateway are only ever set as text.

import { Chart, HISTORY_SECONDS, number } from './chart.js';
import { rates, reading, sum } from './meters.js';
import { UNREACHABLE, verdict } from './verdict.js';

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

let readings = [];
let points = [];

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
  if (points.length) PANELS.forEach(({ chart, lines }) => chart.draw(points, lines()));
}

function addPoint(latest) {
  const time = (performance.timeOrigin + performance.now()) / 1000;
  points = [...points.filter((point) => point.time > time - HISTORY_SECONDS), { time, rates: latest }];
  drawCharts();
}

function showVerdict({ kind, headline, explanation }) {
  document.body.dataset.verdict = kind;
  document.title = `${headline} · Checkgate`;
  // A screen reader would announce even an unchanged headline.
  if ($('#headline').textContent !== headline) $('#headline').textContent = headline;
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
  $('.members').hidden = now.validators.length === 0;
  now.validators.forEach(showValidator);
  [...$('#members').rows].slice(now.validators.length).forEach((row) => row.remove());
}

function showValidator({ name, up, inFlight, latencyMs }, index) {
  const row = $('#members').rows[index] ?? $('#members').insertRow();
  row.className = up ? 'up' : 'down';
  [name, up ? 'Up' : 'Breaker open', number(inFlight), latencyMs ? `${number(latencyMs)} ms` : '–'].forEach((text, i) => {
    const cell = row.cells[i] ?? row.insertCell();
    // Left alone, a name can be selected and copied.
    if (cell.textContent !== text) cell.textContent = text;
  });
}

async function read() {
  try {
    const response = await fetch('metrics', { signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.ok ? reading(await response.text()) : null;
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
    addPoint(null);
    return;
  }
  // Counters start again with the process.
  readings = [...readings.filter(({ startedAt }) => startedAt === latest.startedAt).slice(-STEADY_POLLS), latest];
  if (readings.length > 1) {
    const now = rates(readings);
    showVerdict(verdict(now));
    showFigures(now);
    addPoint(rates(readings.slice(-2)));
  }
}

addEventListener('resize', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
poll();

// Polls /status and draws it. The gateway keeps the history and gives the verdict.

import { drawPanels } from './panels.js';
import { STATES, drawTables } from './tables.js';
import { $, clock, number, percent, setText } from './text.js';

const POLL_MS = 1000;
const PATIENCE_MS = 3000;
const HISTORY_SECONDS = 15 * 60;

const UNREACHABLE = {
  kind: 'unreachable',
  headline: 'The gateway is unreachable',
  explanation: 'Its management port does not answer, so the figures here are old. This page keeps trying.',
};

const STALE = {
  kind: 'unreachable',
  headline: 'The gateway takes no samples',
  explanation: 'The figures here are old. Its log may say why.',
};

/** The latest report, and the points of its route. */
let report;
let points = [];
let polls = 0;
let sampledAt = Date.now();

const picked = () => location.hash.slice(1);

async function poll() {
  const turn = ++polls;
  const fresh = await read();
  if (turn !== polls) return; // Another route was picked meanwhile.
  setTimeout(() => turn === polls && poll(), POLL_MS);
  if (fresh?.route) {
    if (fresh.gateway.uptime !== report?.gateway.uptime) sampledAt = Date.now();
    addPoints(fresh);
    report = fresh;
    show();
    if (Date.now() - sampledAt > PATIENCE_MS + POLL_MS) showVerdict(STALE);
  } else {
    showVerdict(UNREACHABLE);
    setText($('#basis'), report ? `Its last sample is from ${clock(points.at(-1).time)}.` : '');
  }
}

async function read() {
  const query = new URLSearchParams({ route: picked(), after: report?.history.cursor ?? '' });
  try {
    const response = await fetch(`status?${query}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
    return response.ok ? await response.json() : null;
  } catch {
    return null;
  }
}

/** Points from before a restart stay, since the gateway no longer has them. */
function addPoints({ gateway, route, history }) {
  const added = history.points.map((point) => ({ ...point, time: gateway.startedAt + point.at }));
  if (!added.length) return;
  const same = report?.gateway.name === gateway.name && report.route.name === route.name;
  const oldest = added.at(-1).time - HISTORY_SECONDS;
  points = [...points.filter(({ time }) => same && time > oldest && time < added[0].time), ...added];
}

function show() {
  const { gateway, routes, route } = report;
  showVerdict(route.verdict, routes.length > 1 ? `Route ${route.name}: ` : '');
  setText($('#basis'), basis(route));
  setText($('#name'), gateway.name);
  $('#reload').hidden = !gateway.reloadRefused;
  const unrouted = routes.length > 1 && gateway.unroutedPerSecond;
  showParty('caller', [
    `${number(route.checks.perSecond)} a second`,
    `connections: ${number(gateway.connections)}`,
    unrouted && `no route: ${number(unrouted)} a second`,
  ]);
  showParty('gateway', [`CPU ${percent(gateway.cpu)}`, `body memory ${percent(gateway.bodyMemory)}`]);
  showParty('validator', [states(route.validators), `limit ${number(points.at(-1).limit)} of ${number(route.ceiling)}`]);
  drawTables(report, picked());
  drawCharts();
}

function showVerdict({ kind, headline, explanation }, prefix = '') {
  document.body.dataset.verdict = kind;
  document.title = `${prefix}${headline} · Checkgate`;
  setText($('#headline'), prefix + headline);
  setText($('#explanation'), explanation);
  document.querySelectorAll('.path li').forEach((party) => party.classList.toggle('blamed', party.id === kind));
}

function basis({ checks, invalid, windowSeconds }) {
  const facts = [
    checks.count && `${number(checks.onTime)} of ${number(checks.count)} checks on time`,
    invalid && `${number(invalid)} invalid ${invalid === 1 ? 'request' : 'requests'}`,
  ].filter(Boolean);
  return facts.length ? `Last ${windowSeconds} s: ${facts.join(', and ')}.` : '';
}

function showParty(id, lines) {
  setText($(`#${id} p`), lines.filter(Boolean).join('\n'));
}

/** Such as "1 down, 2 up". */
function states(validators) {
  const all = validators.map(({ state }) => STATES[state][0].toLowerCase());
  return [...new Set(all)].map((state) => `${all.filter((each) => each === state).length} ${state}`).join(', ') || 'none';
}

function drawCharts() {
  if (!report) return;
  const from = points.at(-1).time - $('#range').value;
  drawPanels(report.route, points.filter(({ time }) => time >= from));
}

addEventListener('hashchange', poll);
addEventListener('resize', drawCharts);
$('#range').addEventListener('change', drawCharts);
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', drawCharts);
poll();

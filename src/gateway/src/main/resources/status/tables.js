// The tables of routes, validators, priorities, callers, answers, the cache and incidents.

import { $, clock, duration, number, percent, setText } from './text.js';

const RECENT_SECONDS = 10;

export const STATES = {
  up: ['Up', 'good'],
  unknown: ['Unknown', 'quiet'],
  overloaded: ['Overloaded', 'warning'],
  paused: ['Paused', 'warning'],
  slow: ['Timing out', 'bad'],
  failing: ['Failing', 'bad'],
  down: ['Down', 'bad'],
};
const VERDICTS = {
  starting: ['Warming up', 'quiet'],
  draining: ['Shutting down', 'quiet'],
  idle: ['Idle', 'quiet'],
  waiting: ['Waiting', 'quiet'],
  well: ['Keeping up', 'good'],
  caller: ['Caller trouble', 'bad'],
  gateway: ['Gateway trouble', 'bad'],
  validator: ['Validator trouble', 'bad'],
};

const CACHE_USES = { hit: 'Hits', shared: 'Shared calls', miss: 'Misses', stale: 'Stale answers' };

export function drawTables({ gateway, routes, route, incidents }, picked) {
  fill('#routes', routes.length > 1 ? routes : [], (each, row) => showRoute(each, row, route.name, picked));
  fill('#members', route.validators, (each, row) => showValidator(each, row, gateway));
  fill('#classes', Object.entries(route.priorities), ([name, { count, onTime, perSecond }], row) =>
    fillRow(row, shareTone(onTime / count), [name, percent(onTime, count), number(perSecond)]),
  );
  fill('#callers', route.callers, ({ caller, onTime, perSecond, validatorTime }, row) =>
    fillRow(row, shareTone(onTime), [caller || '(unnamed)', percent(onTime), number(perSecond), percent(validatorTime)]),
  );
  const answers = Object.entries(route.answers).sort(([one], [other]) => one.localeCompare(other));
  fill('#answers', answers, ([status, { share, perSecond }], row) => fillRow(row, '', [status, percent(share), number(perSecond)]));
  fill('#cache', Object.entries(route.cache), ([use, { share, perSecond }], row) =>
    fillRow(row, use === 'stale' && share ? 'warning' : '', [CACHE_USES[use], percent(share), number(perSecond)]),
  );
  fill('#incidents', incidents, (each, row) => showIncident(each, row, gateway, routes.length > 1));
}

function showRoute({ name, serves, verdict, checks }, row, shown, picked) {
  const cell = row.cells[0] ?? row.insertCell();
  const link = cell.firstChild ?? cell.appendChild(document.createElement('a'));
  link.href = name === picked ? '#' : `#${name}`;
  link.title = name === picked ? 'Follow the route that is doing worst' : 'Show this route';
  link.ariaCurrent = name === shown;
  setText(link, name);
  cell.dataset.note = serves;
  const [words, tone] = VERDICTS[verdict];
  fillRow(row, tone, [words, percent(checks.onTime, checks.count), number(checks.perSecond)], 1);
}

function showValidator({ name, state, breakerOpen, calls, failed, inFlight, latencyMs, lastCallAt }, row, { uptime }) {
  const [word, tone] = STATES[state];
  fillRow(row, tone, [name, word, percent(failed, calls), number(inFlight), latencyMs == null ? '–' : `${number(latencyMs)} ms`]);
  const silence = lastCallAt == null ? 'no result yet' : `last result ${duration(uptime - lastCallAt)} ago`;
  row.cells[1].dataset.note = [breakerOpen && 'breaker open', (!calls || uptime - lastCallAt >= RECENT_SECONDS) && silence].filter(Boolean).join(', ');
  row.cells[2].dataset.note = calls ? `of ${number(calls)}` : '';
}

function showIncident({ route, from, until, verdict, lost }, row, { startedAt, uptime }, named) {
  const open = until === uptime;
  const headline = named ? `Route ${route}: ${verdict.headline}` : verdict.headline;
  const texts = [headline, open ? 'Now' : 'Over', clock(startedAt + from), duration(until - from + 1), number(lost)];
  fillRow(row, open ? 'bad' : 'quiet', texts);
  row.cells[0].dataset.note = verdict.explanation;
}

function shareTone(onTime) {
  if (Number.isNaN(onTime)) return 'quiet';
  return onTime < 0.99 ? 'bad' : 'good';
}

function fill(selector, items, showItem) {
  const body = $(selector);
  body.closest('section').hidden = items.length === 0;
  items.forEach((item, i) => showItem(item, body.rows[i] ?? body.insertRow()));
  [...body.rows].slice(items.length).forEach((row) => row.remove());
}

function fillRow(row, tone, texts, first = 0) {
  row.className = tone;
  texts.forEach((text, i) => setText(row.cells[first + i] ?? row.insertCell(), text));
}

// The four charts, each with its large figure.

import { Chart } from './chart.js';
import { $, number, percent, setText } from './text.js';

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

const PANELS = [
  {
    id: 'load',
    figure: ({ checks }) => (checks.count ? `${percent(checks.onTime, checks.count)} on time` : '–'),
    lines: (points) => [
      { label: 'offered', colour: 'blue', value: (p) => p.offered },
      { label: 'on time', colour: 'green', filled: true, value: (p) => p.onTime },
      ...(points.some((p) => p.fallback) ? [{ label: 'fallback or stale', colour: 'violet', value: (p) => p.fallback }] : []),
    ],
  },
  {
    id: 'latency',
    figure: ({ checks }, points) => {
      const p99 = checks.count ? points.findLast((p) => p.p99Ms != null)?.p99Ms : null;
      return p99 == null ? '–' : `p99 ${number(p99)} ms`;
    },
    lines: () => [
      { label: 'SLA', colour: 'red', dashed: true, value: (p) => p.slaMs },
      { label: 'p99', colour: 'violet', value: (p) => p.p99Ms },
      { label: 'median', colour: 'blue', value: (p) => p.p50Ms },
    ],
  },
  {
    id: 'slots',
    figure: (_, points) => `${number(points.at(-1).inFlight)} of ${number(points.at(-1).limit)}`,
    lines: () => [
      { label: 'in flight', colour: 'blue', filled: true, value: (p) => p.inFlight },
      { label: 'limit', colour: 'amber', dashed: true, mayOverflow: true, value: (p) => p.limit },
      { label: 'waiting', colour: 'violet', value: (p) => p.waiting },
    ],
  },
  {
    id: 'refusals',
    figure: ({ refusedPerSecond }) => `${number(refusedPerSecond)} a second`,
    lines: (points) => {
      const reasons = [...new Set(points.flatMap((p) => Object.keys(p.refusals)))].sort();
      return (reasons.length ? reasons : ['refusals']).map((label) => ({
        label,
        colour: REASON_COLOURS[label] ?? 'muted',
        value: (p) => p.refusals[label] ?? 0,
      }));
    },
  },
].map((panel) => ({ ...panel, chart: new Chart($(`#${panel.id} .chart`)) }));

export function drawPanels(route, points) {
  for (const { id, figure, lines, chart } of PANELS) {
    setText($(`#${id} output`), figure(route, points));
    chart.draw(points, lines(points));
  }
}

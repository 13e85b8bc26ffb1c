// One live line chart, coloured from the style sheet.

import { clock, number } from './text.js';

const SHORTEST_SECONDS = 30;
/** Points further apart than this are not joined: the gateway was paused or gone. */
const GAP_SECONDS = 2.5;
const HEIGHT = 150;
const STEPS = [...Array(9).keys()].flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power));
const FONT = '11px system-ui, "Liberation Sans", sans-serif';

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

export class Chart {
  #element;
  #plot;
  #look;

  constructor(element) {
    this.#element = element;
  }

  /**
   * @param points one for each sample, with its time
   * @param lines {label, colour, value(point), dashed, filled, mayOverflow} for each line
   */
  draw(points, lines) {
    const spaced = points.flatMap((point, i) =>
      point.time - points[i - 1]?.time > GAP_SECONDS ? [{ time: point.time - 1, gap: true }, point] : [point],
    );
    const data = [
      spaced.map(({ time }) => time),
      ...lines.map(({ value }) => spaced.map((point) => (point.gap ? null : value(point)))),
    ];
    const width = this.#element.clientWidth;
    const look = JSON.stringify([width, colour('text'), lines]);
    if (look === this.#look) {
      this.#plot.setData(data);
    } else {
      this.#look = look;
      this.#plot?.destroy();
      this.#plot = new uPlot(options(width, lines), data, this.#element);
    }
  }
}

function options(width, lines) {
  const axis = { stroke: colour('muted'), font: FONT, ticks: { show: false } };
  return {
    width,
    height: HEIGHT,
    padding: [8, 24, 0, 0],
    cursor: { y: false, drag: { x: false }, sync: { key: 'all' } },
    legend: { markers: { width: 0, fill: (_, i) => i && colour(lines[i - 1].colour) } },
    scales: {
      x: { range: ({ data: [times] }) => [Math.min(times[0], times.at(-1) - SHORTEST_SECONDS), times.at(-1)] },
      y: { range: ({ data }) => [0, 1.1 * highest(data.slice(1), lines)] },
    },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false }, values: (_, times) => times.map(clock) },
      { ...axis, size: 48, space: 26, incrs: STEPS, grid: { stroke: colour('line'), width: 1 }, values: (_, ns) => ns.map(number) },
    ],
    series: [{ label: 'time', value: legend(clock) }, ...lines.map(series)],
  };
}

/** A line that may overflow leaves the chart when it is so far above the rest as to flatten them. */
function highest(columns, lines) {
  const rest = Math.max(1, ...columns.filter((_, i) => !lines[i].mayOverflow).flat());
  return Math.max(rest, ...columns.flat().filter((value) => value <= 2 * rest));
}

function series(line) {
  return {
    label: line.label,
    stroke: colour(line.colour),
    fill: line.filled ? `color-mix(in srgb, ${colour(line.colour)} 14%, transparent)` : undefined,
    dash: line.dashed ? [6, 5] : undefined,
    width: 2,
    points: { show: false, size: 4, fill: colour(line.colour), filter: (plot, i) => isolated(plot.data[i]) },
    value: legend(number),
  };
}

/** A value with no neighbour makes no line, so it gets a dot. */
function isolated(values) {
  return [...values.keys()].filter((i) => values[i] != null && values[i - 1] == null && values[i + 1] == null);
}

/** The legend shows the point under the cursor, and otherwise the latest. */
function legend(format) {
  return (plot, value, i, cursor) => format(cursor == null ? plot.data[i].at(-1) : value);
}

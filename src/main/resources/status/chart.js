// One live line chart, coloured from the style sheet.

export const HISTORY_SECONDS = 120;

const SHORTEST_SECONDS = 30;
const HEIGHT = 150;
const FONT = '11px system-ui, "Liberation Sans", sans-serif';

const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const clock = (seconds) => new Date(seconds * 1000).toLocaleTimeString('en-GB');

export const number = (n) =>
  n == null ? '–' : n.toLocaleString('en', { maximumFractionDigits: n < 10 ? 1 : 0 });

export class Chart {
  #element;
  #plot;
  #look;

  constructor(element) {
    this.#element = element;
  }

  /**
   * @param points one {time, rates} for each poll; without rates it is a gap
   * @param lines {label, colour, value(rates), dashed, filled, mayOverflow} for each line
   */
  draw(points, lines) {
    const data = [
      points.map(({ time }) => time),
      ...lines.map(({ value }) => points.map(({ rates }) => (rates ? value(rates) : null))),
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
    cursor: { y: false, drag: { x: false } },
    legend: { markers: { width: 0, fill: (_, i) => i && colour(lines[i - 1].colour) } },
    scales: {
      x: { range: ({ data: [times] }) => [Math.min(times[0], times.at(-1) - SHORTEST_SECONDS), times.at(-1)] },
      y: { range: ({ data }) => [0, 1.1 * highest(data.slice(1), lines)] },
    },
    axes: [
      { ...axis, size: 24, space: 80, grid: { show: false }, values: (_, times) => times.map(clock) },
      { ...axis, size: 48, space: 26, grid: { stroke: colour('line'), width: 1 }, values: (_, ns) => ns.map(number) },
    ],
    series: [{}, ...lines.map(series)],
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
    points: { show: false },
    // The legend shows the point under the cursor, and otherwise the latest.
    value: (plot, value, i, cursor) => number(cursor == null ? plot.data[i].at(-1) : value),
  };
}

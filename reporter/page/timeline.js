// SPDX-License-Identifier: GPL-2.0-or-later
// The split of time, the POP metrics and power, on one time axis.
import { card, el, fill, lacking, legend, whileZoomed } from "./dom.js";
import { duration, percent, period, whole } from "./format.js";
import { CLASSES, equalEdges, whyNoDetail } from "./model.js";
import { timePlot } from "./plot.js";

/** @typedef {import("./model.js").View} View */
/** @typedef {{colour: string, name: string, values: Maybe[], dashes?: number[]}} Series */

const STACK_STEP = 2; // pixels
const FEW_BINS = 20;

/** @param {View} view */
function splitLegend(view) {
  const seconds = view.shownSplit();
  const length = view.isWhole || !view.bins ? view.end : view.to - view.from;
  const classes = CLASSES.filter(({ key }) => key in seconds && (key !== "paused" || seconds[key] > 0))
    .map(({ key, name }) => ({ key, name, time: seconds[key] }));
  const bin = view.bins ? view.end / (view.bins.edges.length - 1) : 0;
  const rest = length - classes.reduce((sum, { time }) => sum + time, 0);
  if (rest > length / 1000)
    classes.push({ key: "well", name: "startup" in seconds ? "outside MPI runs" : "other", time: rest });
  return [
    el("div", { class: "split" }, ...classes.map(({ key, time }) =>
      el("span", { style: `flex: ${(1000 * time) / length} 0 0; background: var(--${key})` }))),
    legend(classes.map(({ key, name, time }) => [key, name, `${duration(time)} · ${percent(time / length)}`])),
    !view.slice && length < FEW_BINS * bin && el("p", { class: "note" }, `Estimated from averages over ${duration(bin)}.`),
  ];
}

/** @param {View} view */
function splitPlot(view) {
  return timePlot(view, {
    label: "The split of time",
    height: () => 120,
    marks: ({ height }) => [[0, "100%"], [height / 2, "50%"], [height, "0"]],
    paint({ pen, width, height, time, colour }) {
      const colours = CLASSES.map(({ key }) => colour(key));
      for (let x = 0; x < width; x += STACK_STEP) {
        const [from, to] = [time(x), time(Math.min(x + STACK_STEP, width))];
        const seconds = view.split(from, to);
        let y = height;
        CLASSES.forEach(({ key }, i) => {
          const tall = ((seconds[key] ?? 0) / (to - from)) * height;
          pen.fillStyle = colours[i];
          pen.fillRect(x, (y -= tall), STACK_STEP + 0.5, tall);
        });
      }
    },
    describe(x, _y, { time }) {
      const [from, to] = [Math.max(time(x - STACK_STEP), 0), Math.min(time(x + STACK_STEP), view.end)];
      const seconds = view.split(from, to);
      return [period(from, to), ...CLASSES.filter(({ key }) => seconds[key] > 0)
        .map(({ key, name }) => `${name}: ${percent(seconds[key] / (to - from), 0)}`)];
    },
  }).element;
}

/**
 * Each value holds between two edges.
 * @param {View} view
 * @param {{label: string, edges: number[], series: Series[], top: number, write: (value: number) => string}} chart
 */
function stepPlot(view, { label, edges, series, top, write }) {
  const level = (/** @type {number} */ value, /** @type {number} */ height) => height - 2 - (value / top) * (height - 4);
  return timePlot(view, {
    label,
    height: () => 76,
    marks: ({ height }) => [[level(top, height), write(top)], [level(0, height), "0"]],
    paint({ pen, height, x, colour }) {
      pen.lineJoin = "round";
      series.forEach(({ values, colour: name, dashes }, order) => {
        pen.beginPath();
        values.forEach((value, i) => {
          if (value === null) return;
          if (i === 0 || values[i - 1] === null) pen.moveTo(x(edges[i]), level(value, height));
          pen.lineTo(x(edges[i]), level(value, height));
          pen.lineTo(x(edges[i + 1]), level(value, height));
        });
        pen.lineWidth = order ? 1.5 : series.length > 1 ? 4 : 2;
        pen.strokeStyle = colour(name);
        pen.setLineDash(dashes ?? []);
        pen.stroke();
      });
    },
    describe(x, _y, { time }) {
      const i = edges.findIndex((edge) => edge > time(x)) - 1;
      if (i < 0) return [];
      return [period(Math.max(edges[i], 0), Math.min(edges[i + 1], view.end)), ...series.map(({ name, values }) => {
        const value = values[i] ?? null;
        return `${name}: ${value === null ? "unknown" : write(value)}`;
      })];
    },
  }).element;
}

/** @param {View} view */
function efficiencies(view) {
  const { summary, detail } = view.step;
  const map = detail?.classes && detail.map;
  const parallel = map ? map.periods.map(({ mean }) => mean) : summary.working_timeline.map((value) => value && value / 100);
  const busiest = map ? map.periods.map((item) => item.busiest) : [];
  /** @type {Series[]} */
  const series = [
    { colour: "kernel", name: "parallel efficiency", values: parallel },
    { colour: "point", name: "load balance", values: busiest.map((most, i) => (most ? (parallel[i] ?? 0) / most : null)) },
    { colour: "text", name: "communication efficiency", values: busiest, dashes: [4, 3] },
  ];
  const figures = [summary.parallel_efficiency, summary.load_balance, summary.communication_efficiency];
  const edges = map ? [0, ...map.periods.map(({ end_ns }) => end_ns / 1e9)] : equalEdges(parallel.length, view.end);
  return el("div", { id: "pop" },
    el("div", { class: "caption" }, el("h3", {}, "POP metrics"),
      legend(series.map(({ colour, name }, i) => [colour, name, percent(figures[i], 0)])),
      whileZoomed(view, "These figures are for the whole step; the lines follow the zoom.")),
    parallel.length > 0 && stepPlot(view, {
      label: "The POP metrics", edges, top: 1,
      series: series.filter(({ values }) => values.length > 0),
      write: (value) => percent(value, 0),
    }));
}

/** @param {View} view */
function power(view) {
  const { source, summary: { watts_timeline: values, energy_simulated: simulated, energy_reason: reason } } = view.step;
  const most = Math.max(0, ...values.map((value) => value ?? 0));
  const round = 10 ** Math.floor(Math.log10(most));
  const name = `${simulated ? "simulated power" : "power"} of a node`;
  return el("div", { id: "power" },
    el("div", { class: "caption" }, el("h3", {}, "Power"), most > 0 && legend([["region", name]])),
    most > 0
      ? stepPlot(view, {
        label: "Power", edges: equalEdges(values.length, view.end),
        series: [{ colour: "region", name, values }],
        top: Math.ceil((1.05 * most) / round) * round,
        write: (value) => `${whole(value)} W`,
      })
      : lacking(source === "caliper"
        ? "Caliper traces hold no power. Run with `srun --workviz` on nodes with RAPL or Cray counters."
        : reason ? `Power over time is unknown, as ${reason}.`
        : "Power over time was not recorded. It needs `srun --workviz` on nodes with RAPL or Cray counters."));
}

/** @param {View} view */
export function timelineCard(view) {
  const { summary } = view.step;
  const shares = el("div");
  if (summary.productive_seconds !== null) view.watch(() => fill(shares, ...splitLegend(view)));
  return card("timeline", "Where the time went",
    "Productive: most ranks work. Lost: at least half wait for a few that work, or all are stuck in MPI until they are ended. " +
    "Communication: all wait in MPI, and go on. " +
    `Brief waits: at least half wait, but the work is within ${duration(summary.margin_seconds)} of a wait, too short to blame. ` +
    "Load balance is the ranks' mean work over the busiest rank's, communication efficiency is the busiest rank's share of the time, " +
    "and parallel efficiency is their product; the lines go slice by slice, and the figures are for the whole step. " +
    "Drag across any plot to zoom all of them, and double-click to go back. With the keys: + and − zoom, the arrows move, and 0 shows all.",
    shares, view.bins ? splitPlot(view) : lacking(whyNoDetail(view.step)),
    summary.status === "complete" && efficiencies(view), power(view));
}

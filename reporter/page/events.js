// SPDX-License-Identifier: GPL-2.0-or-later
// One rank's events over time, and the controls that its views share.
import { card, chooser, el, fill, lacking, swatch } from "./dom.js";
import { clamp, counted, duration, moment, rankName, whole } from "./format.js";
import { TYPES } from "./model.js";
import { timePlot } from "./plot.js";
import { sunburstCard } from "./sunburst.js";
import { descendants, eachEvent, growTree, treeCard } from "./tree.js";

/** @typedef {import("./model.js").View} View */
/** @typedef {import("./tree.js").Branch} Branch */
/** @typedef {{node: number, from: number, to: number}} Occurrence */

const LANE_PIXELS = 30;
const MOST_LANES = 16;
const DEPTHS = [1, 2, 3, 4, 5, 6, 8, 12, 20, 100];

/** @param {View} view @param {Branch[]} lanes @param {Occurrence | null} pointed @param {import("./plot.js").Frame} frame */
function paintEvents(view, lanes, pointed, { pen, width, height, x, colour }) {
  pen.fillStyle = colour("card");
  for (let y = LANE_PIXELS; y < height; y += LANE_PIXELS) pen.fillRect(0, y - 1, width, 2);
  pen.fillStyle = colour("line");
  const cuts = view.cuts.filter((cut) => cut > view.from && cut < view.to);
  if (cuts.length < width / 16) for (const cut of cuts) pen.fillRect(Math.round(x(cut)), 0, 1, height);

  const laneOf = new Map(lanes.map(({ index }, lane) => [index, lane]));
  const colours = lanes.map(({ type }) => colour(TYPES[type].key));
  const ink = colour("text");
  const reached = lanes.map(() => -Infinity);
  eachEvent(view, (node, from, to) => {
    const lane = laneOf.get(node);
    if (lane === undefined) return;
    const left = Math.max(x(from), -2);
    const right = Math.max(Math.min(x(to), width + 2), left + 1.5);
    const lit = pointed && from <= pointed.from && to >= pointed.to; // it, and its parents
    if (right < reached[lane] + 0.5 && !lit) return;
    reached[lane] = right;
    pen.fillStyle = lit ? ink : colours[lane];
    pen.fillRect(left, (lane + 1) * LANE_PIXELS - 12, right - left, 9);
  });
  pen.fillStyle = ink;
  lanes.forEach(({ name, depth }, lane) =>
    pen.fillText(`${depth > 1 ? "└ " : ""}${name}`, 4 + 12 * Math.max(depth - 2, 0), lane * LANE_PIXELS + 13));
}

/** @param {View} view */
function eventsCard(view) {
  /** @type {Branch[]} */
  let lanes = [];
  /** @type {Occurrence | null} */
  let pointed = null;
  const note = el("p", { class: "note" });
  view.watch(() => {
    const all = descendants(growTree(view));
    const longest = new Set([...all].sort((a, b) => b.seconds - a.seconds).slice(0, MOST_LANES));
    lanes = all.filter((branch) => longest.has(branch));
    note.textContent = all.length > lanes.length
      ? `The ${lanes.length} longest of ${all.length} paths; filter or zoom to see others.`
      : `${counted(all.length, "path")}.`;
  });

  const point = (/** @type {Occurrence | null} */ event) => {
    const same = event?.node === pointed?.node && event?.from === pointed?.from;
    pointed = event;
    if (!same) plot.draw();
  };
  const plot = timePlot(view, {
    label: "The chosen rank's events",
    height: () => Math.max(lanes.length, 1) * LANE_PIXELS,
    marks: () => [],
    paint: (frame) => paintEvents(view, lanes, pointed, frame),
    describe(x, y, frame) {
      const lane = lanes[clamp(Math.floor(y / LANE_PIXELS), 0, lanes.length - 1)];
      let nearest = { distance: 5, event: /** @type {Occurrence | null} */ (null) };
      eachEvent(view, (node, from, to) => {
        const distance = Math.max(frame.x(from) - x, x - frame.x(to), 0);
        if (node === lane?.index && distance < nearest.distance) nearest = { distance, event: { node, from, to } };
      });
      point(nearest.event);
      if (!pointed) return [];
      const lines = [lane.name, `${duration(pointed.to - pointed.from)}, from ${moment(pointed.from, (view.to - view.from) / 1000)}`];
      for (let above = lane.parent; above?.parent; above = above.parent) lines.push(`in ${above.name}`);
      return lines;
    },
    leave: () => point(null),
  });
  return card("events", "Events",
    "A row for each path of the call tree, and a bar for each call, at least a pixel wide. Thin lines mark the slices. " +
    "Point at a call to light up those that it is in. Drag to zoom.",
    plot.element, note);
}

/** What the page lacks of the chosen rank's trace. @param {View} view */
function traceNote({ trace, step }) {
  const kept = trace.events.length / 3;
  return [
    trace.dropped > 0 && `This rank reached its cap of events: the last ${whole(trace.dropped)} were dropped.`,
    trace.nodes.length < trace.paths && `The page holds the ${whole(trace.nodes.length)} longest of its ${whole(trace.paths)} paths.`,
    kept < trace.recorded && `The page holds the ${whole(kept)} longest of its ${whole(trace.recorded)} events, and a zoomed tree counts only those.`,
    step.traces.length < step.traced_ranks && `${step.traces.length} of ${whole(step.traced_ranks)} traced ranks are here.`,
    (kept < trace.recorded || step.traces.length < step.traced_ranks) && "--format perfetto writes them all.",
  ].filter(Boolean).join(" ");
}

/** @param {View} view */
function rankControls(view) {
  const traces = [...view.step.traces].sort((a, b) => a.rank - b.rank);
  const ranks = chooser("Rank", traces.map(({ rank, node }) => rankName(rank, node).replace("rank ", "")), 0, (index) => {
    view.trace = traces[index];
    view.changed();
  });
  const depths = chooser("Depth", DEPTHS.map(String), DEPTHS.indexOf(view.depth), (index) => {
    view.depth = DEPTHS[index];
    view.changed();
  });
  const filters = TYPES.map(({ key, name }, type) => {
    const box = el("input", { type: "checkbox", checked: view.types[type] });
    box.addEventListener("change", () => {
      view.types[type] = box.checked;
      view.changed();
    });
    const paths = el("span", { class: "note", title: "Paths of this type" });
    view.watch(() => fill(paths, whole(view.trace.nodes.filter((node) => node.type === type).length)));
    return traces.some(({ nodes }) => nodes.some((node) => node.type === type)) && el("label", { class: "chip" }, box, swatch(key), name, paths);
  });
  const note = el("p", { class: "note" });
  view.watch(() => {
    ranks.select.selectedIndex = traces.indexOf(view.trace);
    note.textContent = traceNote(view);
  });
  return [el("div", { class: "controls" }, ranks.element, depths.element, ...filters), note];
}

/** @param {View} view */
export function rankCards(view) {
  const title = "Inside one rank";
  const help = "The events, call tree and sunburst below are of one rank. They follow the zoom, and these filters by type and by depth of nesting. " +
    "Beside each type is its number of distinct paths.";
  if (!view.trace) {
    return [card("rank", title, help, lacking(view.step.traced_ranks > 0
      ? "This step has traces that the page does not hold. Add `--job JOBID.STEP`, or use `--format perfetto`."
      : "The events plot, call tree and sunburst need a trace. Run with `srun --workviz=trace`, then give `workviz show --html FILE` the folder that it writes."))];
  }
  return [card("rank", title, help, ...rankControls(view)), eventsCard(view),
    el("div", { class: "pair uneven" }, treeCard(view), sunburstCard(view))];
}

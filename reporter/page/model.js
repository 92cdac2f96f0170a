// SPDX-License-Identifier: GPL-2.0-or-later
// A step, the part of it that is shown, and sums over that part. Times are in seconds.
import { clamp } from "./format.js";

/** In the order in which they are stacked. Each key names a colour of page.css. */
export const CLASSES = [
  { key: "lost", name: "lost" },
  { key: "unresolved", name: "brief waits" },
  { key: "communication", name: "communication" },
  { key: "productive", name: "productive" },
  { key: "paused", name: "paused" },
  { key: "startup", name: "start-up" },
];

/** In the order of enum event_type. */
export const TYPES = [
  { key: "collective", name: "collective" },
  { key: "point", name: "point-to-point" },
  { key: "other", name: "other MPI" },
  { key: "kernel", name: "kernel" },
  { key: "region", name: "region" },
  { key: "fence", name: "fence" },
];

export const BIN_PARTS = 10000;
const LEAST_WINDOW = 1e-6;

/** @param {string} text */
export function bytesOf(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
  return bytes;
}

/** @param {number} count @param {number} end */
export function equalEdges(count, end) {
  return Array.from({ length: count + 1 }, (_, i) => (end * i) / count);
}

/** The split of time in bins, from the detail or else from the summary's coarser timelines. */
function binsOf(/** @type {Step} */ { detail, summary }, /** @type {number} */ end) {
  if (detail)
    return detail.classes && { edges: detail.edges_ns.map((ns) => ns / 1e9), parts: detail.classes };
  if (summary.lost_timeline.length === 0) return null;
  const scale = (/** @type {Maybe[]} */ series) => series.map((value) => ((value ?? 0) * BIN_PARTS) / 100);
  /** @type {Record<string, number[]>} */
  const parts = {
    lost: scale(summary.lost_timeline),
    communication: scale(summary.communication_timeline),
    productive: scale(summary.productive_timeline),
  };
  return { edges: equalEdges(summary.lost_timeline.length, end), parts };
}

export class View {
  /** @param {Step} step */
  constructor(step) {
    this.step = step;
    this.end = Math.max(step.summary.elapsed_seconds ?? 0, 1e-9);
    this.bins = binsOf(step, this.end);
    this.from = 0;
    this.to = this.end;
    /** The label of the slice that is shown, if one is. */
    this.slice = "";
    /** Where the chosen slicing cuts. @type {number[]} */
    this.cuts = [];
    /** The map's rows, from the first to past the last. */
    this.rows = [0, step.detail?.map?.rows ?? 0];
    this.trace = step.traces[0];
    this.depth = 5;
    this.types = TYPES.map(({ key }) => key !== "fence");
    /** @type {(() => void)[]} */
    this.watchers = [];
  }

  get isWhole() {
    return this.from === 0 && this.to === this.end;
  }

  /** @param {() => void} draw is called after every change */
  watch(draw) {
    this.watchers.push(draw);
  }

  changed() {
    for (const draw of this.watchers) draw();
  }

  /** @param {number} from @param {number} to */
  zoom(from, to, slice = "") {
    const length = Math.min(Math.max(to - from, LEAST_WINDOW), this.end);
    this.from = clamp(from, 0, this.end - length);
    this.to = length === this.end ? this.end : this.from + length;
    this.slice = slice;
    this.changed();
  }

  /** @param {number} factor */
  scale(factor, centre = (this.from + this.to) / 2) {
    this.zoom(centre - (centre - this.from) * factor, centre + (this.to - centre) * factor);
  }

  /** @param {number} windows */
  pan(windows) {
    const shift = (this.to - this.from) * windows;
    this.zoom(this.from + shift, this.to + shift);
  }

  /** Takes effect at the next change. @param {number} first @param {number} count */
  setRows(first, count) {
    const all = this.step.detail?.map?.rows ?? 0;
    const shown = Math.min(Math.max(Math.round(count), 1), all);
    const top = clamp(Math.round(first), 0, all - shown);
    this.rows = [top, top + shown];
  }

  reset() {
    this.setRows(0, Infinity);
    this.zoom(0, this.end);
  }

  /** Brings a rank into the map, and into the views of one rank if it has events. */
  showRank(/** @type {number} */ rank) {
    const map = this.step.detail?.map;
    if (map) this.setRows(Math.floor(rank / map.ranks_per_row) - 16, 32);
    this.trace = this.step.traces.find((trace) => trace.rank === rank) ?? this.trace;
    this.changed();
  }

  /** The seconds of a bin that are within a period. @param {number} bin */
  overlap(bin, from = this.from, to = this.to) {
    const edges = this.bins?.edges ?? [];
    return Math.max(Math.min(to, edges[bin + 1]) - Math.max(from, edges[bin]), 0);
  }

  /** The seconds of each class that the bins have. @param {number} from @param {number} to */
  split(from, to) {
    const { edges, parts } = this.bins ?? { edges: [], parts: {} };
    let first = 0;
    for (let high = edges.length - 1; high - first > 1;) {
      const middle = (first + high) >> 1;
      if (edges[middle] <= from) first = middle;
      else high = middle;
    }
    /** @type {Record<string, number>} */
    const seconds = {};
    for (const [key, series] of Object.entries(parts)) {
      seconds[key] = 0;
      for (let i = first; i < series.length && edges[i] < to; i++)
        seconds[key] += (series[i] * this.overlap(i, from, to)) / BIN_PARTS;
    }
    return seconds;
  }

  /** The same for what is shown. The whole step has the summary's own figures. */
  shownSplit() {
    if (!this.isWhole && this.bins) return this.split(this.from, this.to);
    const figures = new Map(Object.entries(this.step.summary));
    /** @type {Record<string, number>} */
    const seconds = {};
    for (const { key } of CLASSES) {
      const figure = figures.get(`${key}_seconds`);
      if (typeof figure === "number") seconds[key] = figure;
    }
    return seconds;
  }
}

/** How to get the views that need the user's own copy. @param {Step} step */
export function whyNoDetail({ source, summary }) {
  if (source === "summary")
    return "A summary does not hold this. Run with `srun --workviz`, then give `workviz show --html FILE` the folder that it writes.";
  if (summary.status !== "complete" && source === "caliper")
    return "This needs every rank's trace. Give them all, or add `--subset`.";
  if (summary.reason?.endsWith("nodes reported"))
    return "This needs a part from every node. Give `workviz show` the whole folder.";
  if (summary.status !== "complete") return "This needs a step whose ranks were all measured.";
  return "A page details only the steps that lost the most. Add `--job JOBID.STEP` for this one.";
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Every rank over time: who worked, who waited, and who was waited for.
import { card, el, lacking, legend } from "./dom.js";
import { clamp, counted, duration, percent, period, rankName } from "./format.js";
import { bytesOf, whyNoDetail } from "./model.js";
import { timePlot } from "./plot.js";

/** @typedef {import("./model.js").View} View */
/** @typedef {import("./plot.js").Frame} Frame */
/** @typedef {RankMap & {work: Uint8Array, held: Uint8Array}} Cells */

const FULL_CELL = 254;
const LEAST_ROW_PIXELS = 3; // so that one slow rank among thousands can be seen

/** The shares of a block of cells: work on average, and holding in the row with the most. */
function blockShares(/** @type {Cells} */ map, /** @type {number[]} */ [top, bottom], /** @type {number[]} */ [left, right]) {
  let [work, held, alive] = [0, 0, 0];
  for (let row = top; row < bottom; row++) {
    let rowHeld = 0;
    for (let at = row * map.columns + left; at < row * map.columns + right; at++) {
      if (map.work[at] > FULL_CELL) continue;
      work += map.work[at];
      rowHeld += map.held[at];
      alive++;
    }
    held = Math.max(held, rowHeld);
  }
  return alive ? { work: work / alive / FULL_CELL, held: held / (right - left) / FULL_CELL } : null;
}

/** Cuts a range into at most `most` blocks of equal size, the last perhaps smaller. */
function blocksOf(/** @type {number} */ first, /** @type {number} */ end, /** @type {number} */ most) {
  const size = Math.max(Math.ceil((end - first) / most), 1);
  const blocks = Array.from({ length: Math.ceil((end - first) / size) },
    (_, i) => [first + i * size, Math.min(first + (i + 1) * size, end)]);
  return { size, blocks };
}

/** @param {View} view @param {Cells} map @param {Frame} frame */
function layMap(view, map, { width, height }) {
  const column = (/** @type {number} */ seconds) => clamp((seconds * 1e9 - map.from_ns) / map.column_ns, 0, map.columns);
  return {
    rows: blocksOf(view.rows[0], view.rows[1], height / LEAST_ROW_PIXELS),
    columns: blocksOf(Math.floor(column(view.from)), Math.ceil(column(view.to)), width),
    rowPixels: height / (view.rows[1] - view.rows[0]),
    time: (/** @type {number} */ index) => (map.from_ns + index * map.column_ns) / 1e9,
  };
}

/** @param {View} view @param {Cells} map @param {Frame} frame */
function paintMap(view, map, frame) {
  const { pen, x, colour } = frame;
  const { rows, columns, rowPixels, time } = layMap(view, map, frame);
  if (columns.blocks.length === 0) return;
  const [waiting, working, lost] = ["waiting", "productive", "lost"].map((name) =>
    [1, 3, 5].map((at) => parseInt(colour(name).trim().slice(at, at + 2), 16)));
  const image = new ImageData(columns.blocks.length, rows.blocks.length);
  let at = 0;
  for (const rowBlock of rows.blocks) {
    for (const columnBlock of columns.blocks) {
      const shares = blockShares(map, rowBlock, columnBlock);
      for (let i = 0; shares && i < 3; i++) {
        const base = waiting[i] + (working[i] - waiting[i]) * shares.work;
        image.data[at + i] = base + (lost[i] - base) * shares.held;
      }
      image.data[at + 3] = shares ? 255 : 0;
      at += 4;
    }
  }
  const picture = el("canvas", { width: image.width, height: image.height });
  picture.getContext("2d")?.putImageData(image, 0, 0);
  const first = columns.blocks[0][0];
  const [left, right] = [x(time(first)), x(time(first + image.width * columns.size))];
  pen.imageSmoothingEnabled = false;
  pen.drawImage(picture, left, 0, right - left, image.height * rows.size * rowPixels);

  pen.fillStyle = colour("card");
  for (let y = rowPixels; rowPixels >= 8 && y < frame.height - 1; y += rowPixels)
    pen.fillRect(0, Math.round(y) - 0.5, frame.width, 1);
}

/** @param {Cells} map @param {number[]} rows */
function rowsName(map, [top, bottom]) {
  const [first, last] = [top * map.ranks_per_row, Math.min(bottom * map.ranks_per_row, map.ranks) - 1];
  const [node, lastNode] = [map.nodes[2 * top], map.nodes[2 * bottom - 1]];
  if (first === last) return rankName(first, node);
  return `ranks ${first}–${last}${node ? ` on ${node}` : ""}${lastNode === node ? "" : ` to ${lastNode}`}`;
}

/** @param {View} view @param {Cells} map */
function mapPlot(view, map) {
  return timePlot(view, {
    label: "Each rank's work over time",
    height: () => clamp(22 * map.rows, 44, map.rows > 16 ? 384 : 264),
    paint: (frame) => paintMap(view, map, frame),
    marks({ height }) {
      const [first, end] = view.rows;
      const rowPixels = height / (end - first);
      const every = 2 ** Math.max(Math.ceil(Math.log2((rowPixels >= 12 ? 12 : 24) / rowPixels)), 0);
      /** @type {[number, string][]} */
      const marks = [];
      for (let row = Math.ceil(first / every) * every; row < end; row += every)
        marks.push([(row - first + 0.5) * rowPixels, String(row * map.ranks_per_row)]);
      return marks;
    },
    describe(x, y, frame) {
      const { rows, columns, rowPixels, time } = layMap(view, map, frame);
      const rowBlock = rows.blocks[Math.floor(y / rowPixels / rows.size)];
      const columnBlock = columns.blocks.find(([, right]) => time(right) > frame.time(x));
      const shares = rowBlock && columnBlock && blockShares(map, rowBlock, columnBlock);
      if (!shares) return [];
      return [rowsName(map, rowBlock), period(Math.max(time(columnBlock[0]), 0), time(columnBlock[1])),
        `working: ${percent(shares.work, 0)}`, ...(shares.held ? [`waited for: ${percent(shares.held, 0)}`] : [])];
    },
    chooseRows(top, bottom) {
      const [first, end] = view.rows;
      const [above, below] = [Math.floor(top * (end - first)), Math.ceil(bottom * (end - first))];
      view.setRows(first + above, below - above);
    },
    key({ key, shiftKey }) {
      if (key !== "ArrowUp" && key !== "ArrowDown") return false;
      const [first, end] = view.rows;
      const count = end - first;
      if (shiftKey && key === "ArrowUp") view.setRows(first + count / 4, count / 2);
      else if (shiftKey) view.setRows(first - count / 2, 2 * count);
      else view.setRows(first + Math.ceil(count / 4) * (key === "ArrowUp" ? -1 : 1), count);
      view.changed();
      return true;
    },
  }).element;
}

/** @param {View} view */
export function mapCard(view) {
  const { detail, summary } = view.step;
  const help = "A row is a rank, or a group of neighbouring ranks when there are many. Its colour goes from waiting to working, " +
    "and turns orange while the others wait for it, or for any rank of the group. " +
    "Drag a box to zoom in on both time and ranks. With the keys: Shift with up or down zooms the ranks, and up or down moves through them.";
  if (!detail?.map)
    return card("map", "Ranks over time", help, lacking(detail
      ? "These parts hold no activity by rank. Run again with `srun --workviz`, and use the folder that it writes."
      : whyNoDetail(view.step)));

  const map = { ...detail.map, work: bytesOf(detail.map.working), held: bytesOf(detail.map.holding) };
  const note = el("p", { class: "note" });
  view.watch(() => {
    const [first, end] = view.rows;
    note.textContent = `${end - first < map.rows ? `Showing ${rowsName(map, view.rows)}` : counted(map.ranks, "rank")}` +
      `${map.ranks_per_row > 1 ? `, ${map.ranks_per_row} to a row` : ""}, in cells of ${duration(map.column_ns / 1e9)}.` +
      ((summary.runs ?? 1) > 1 ? " The step's runs share rows by rank number." : "");
  });
  return card("map", "Ranks over time", help,
    legend([["productive", "working"], ["waiting", "waiting"], ["lost", "working while most others wait"]]),
    mapPlot(view, map), note);
}

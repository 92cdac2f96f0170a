// SPDX-License-Identifier: GPL-2.0-or-later
// Lost time by rank and by place, in the period that is shown.
import { button, card, el, fill, lacking, meter } from "./dom.js";
import { culpritName, duration, percent, rankName } from "./format.js";
import { BIN_PARTS, whyNoDetail } from "./model.js";

/** @typedef {import("./model.js").View} View */
/** @typedef {{name: string, seconds: number, rank?: number}} Share */

const MOST_SHARES = 8;
const LEAST_EXPLAINED = 0.05;

/** The key and seconds of each that is blamed, worst first. @param {View} view @param {Blame} blame */
function blameShown(view, { entries }) {
  /** @type {Map<number, number>} */
  const sums = new Map();
  for (let i = 0; i < entries.length; i += 3) {
    const seconds = (view.overlap(entries[i]) * entries[i + 2]) / BIN_PARTS;
    if (seconds > 0) sums.set(entries[i + 1], (sums.get(entries[i + 1]) ?? 0) + seconds);
  }
  return [...sums].sort((a, b) => b[1] - a[1]);
}

/** @param {View} view @param {Share[]} shares @param {number} lost @param {string} others */
function shareList(view, shares, lost, others) {
  const shown = shares.slice(0, MOST_SHARES).filter(({ seconds }) => seconds >= lost / 2000);
  const rest = lost - shown.reduce((sum, { seconds }) => sum + seconds, 0);
  const row = (/** @type {Share} */ { name, seconds, rank }, /** @type {string} */ colour) => el("li", {},
    rank !== undefined && view.step.detail?.map
      ? button({ class: "link" }, () => {
        view.showRank(rank);
        document.querySelector("#map canvas")?.scrollIntoView({ block: "center" });
      }, name)
      : el("span", { class: "name" }, name),
    el("b", {}, duration(seconds)), el("span", { class: "note" }, percent(seconds / lost)), meter(seconds / lost, colour));
  return el("ol", { class: "shares" }, ...shown.map((share) => row(share, "lost")),
    rest >= lost / 200 && row({ name: others, seconds: rest }, "startup"));
}

/**
 * @param {View} view
 * @param {{id: string, title: string, help: string, others: string, whole: Share[], shown: (detail: Detail) => Share[]}} list
 */
function blameCard(view, { id, title, help, others, whole, shown }) {
  const { summary, detail } = view.step;
  if (summary.lost_seconds === null || (summary.lost_seconds > 0 && !detail && whole.length === 0))
    return card(id, title, help, lacking(whyNoDetail(view.step)));
  const body = el("div");
  let drawn = "";
  view.watch(() => {
    if (drawn === (drawn = `${view.from} ${view.to}`)) return; // so that a button keeps the focus
    const zoomed = detail && !view.isWhole;
    const lost = (zoomed ? view.shownSplit().lost : summary.lost_seconds) ?? 0;
    fill(body,
      lost > 0 ? shareList(view, zoomed ? shown(detail) : whole, lost,
        summary.deadlock_seconds ? `${others}, or none: all were stuck in MPI` : others)
        : el("p", { class: "note" }, `No rank was seen to hold up half of the ranks or more${zoomed ? " in this period" : ""}.`),
      !detail && !view.isWhole && el("p", { class: "note" }, "For the whole step: a summary does not hold blame over time."));
  });
  return card(id, title, help, body);
}

/** @param {View} view */
export function hotCard(view) {
  const { hot_functions: functions, lost_fraction: fraction, lost_seconds: lost, samples_refused: refused } = view.step.summary;
  if (!lost || (fraction ?? 0) < LEAST_EXPLAINED) return null;
  const shares = functions.filter(({ seconds }) => seconds >= LEAST_EXPLAINED * lost).map(({ name, file, line, seconds }) =>
    ({ name: file ? `${name} (${file.split("/").pop()}:${line})` : name ?? "", seconds }));
  if (shares.length === 0 && !refused) return null;
  return card("hot", "What the late ones did",
    "The functions in which those that were waited for used more CPU time than the others, by how much, and the line where they differed most.",
    refused ? lacking("A node does not allow sampling: see kernel.perf_event_paranoid, and ulimit -l.")
      : el("div", {}, shareList(view, shares, lost, "not traced to a function"), el("p", { class: "note" }, "For the whole step.")));
}

/** @param {View} view */
export function blameCards(view) {
  const { summary } = view.step;
  const { culprits, places } = summary;
  return [
    blameCard(view, {
      id: "ranks", title: summary.threads ? "Lost time by rank and thread" : "Lost time by rank", others: summary.threads ? "others" : "other ranks",
      help: "The ranks that the others waited for. Those that worked through a lost moment share it equally. Choose one to find it in the map.",
      whole: culprits.map((culprit) => ({ ...culprit, name: culpritName(summary, culprit) })),
      shown: ({ ranks }) => blameShown(view, ranks).slice(0, MOST_SHARES)
        .map(([rank, seconds]) => ({ name: rankName(rank, ranks.names[rank]), seconds, rank })),
    }),
    blameCard(view, {
      id: "places", title: "Lost time by place", others: "other places",
      help: "Where those ranks were: in a kernel or region, or else in the code that leads up to an MPI call or an OpenMP wait. " +
        "A place has a file and line if the program was built with -g.",
      whole: places.map(({ name, seconds }) => ({ name: name ?? "", seconds })),
      shown: (detail) => blameShown(view, detail.places).map(([key, seconds]) => ({ name: detail.places.names[key], seconds })),
    }),
  ];
}

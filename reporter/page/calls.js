// SPDX-License-Identifier: GPL-2.0-or-later
// The table of MPI calls, kernels and regions.
import { button, card, el, fill, lacking, meter, swatch, whileZoomed } from "./dom.js";
import { duration, percent, whole } from "./format.js";
import { TYPES, whyNoDetail } from "./model.js";

/** @typedef {Step["calls"][number]} Call */

const FIRST_CALLS = 10;

/** @param {import("./model.js").View} view */
export function callsCard(view) {
  const { step, end } = view;
  const title = "MPI calls and kernels";
  const help = "The whole step, as the mean of a rank. A region's time includes what runs in it. " +
    "Kernels and regions come from Kokkos or Caliper. Choose a heading to sort by it.";
  if (step.calls.length === 0) return card("calls", title, help, lacking(whyNoDetail(step)));

  const ranks = step.source === "caliper" ? step.traced_ranks : step.summary.ranks ?? NaN;
  const each = (/** @type {number} */ count) => (count < 10 * ranks && count % ranks ? (count / ranks).toFixed(2) : whole(count / ranks));
  /** @type {{name: string, order: (a: Call, b: Call) => number, wide?: boolean}[]} */
  const columns = [
    { name: "Name", order: (a, b) => a.name.localeCompare(b.name) },
    { name: "Type", order: (a, b) => a.type - b.type || b.seconds - a.seconds, wide: true },
    { name: "Calls", order: (a, b) => b.count - a.count },
    { name: "Each", order: (a, b) => b.seconds / b.count - a.seconds / a.count, wide: true },
    { name: "Time", order: (a, b) => b.seconds - a.seconds },
  ];
  let sorted = columns.length - 1;
  let shown = FIRST_CALLS;
  const body = el("tbody");
  const headings = columns.map(({ name, wide }, i) => el("th", { scope: "col", class: wide ? "wide" : false },
    button({}, () => { sorted = i; draw(); }, name)));
  const more = button({ class: "link" }, () => { shown = shown === FIRST_CALLS ? Infinity : FIRST_CALLS; draw(); });

  function draw() {
    headings.forEach((heading, i) => heading.setAttribute("aria-sort", i !== sorted ? "none" : i < 2 ? "ascending" : "descending"));
    more.textContent = shown === FIRST_CALLS ? `Show all ${step.calls.length}` : "Show fewer";
    fill(body, ...[...step.calls].sort(columns[sorted].order).slice(0, shown).map(({ name, type, count, seconds }) => el("tr", {},
      el("th", { scope: "row", class: "name" }, el("div", { class: "twig" }, swatch(TYPES[type].key), el("span", {}, name))),
      el("td", { class: "wide" }, TYPES[type].name),
      el("td", {}, each(count)),
      el("td", { class: "wide" }, duration(seconds / count)),
      el("td", {}, duration(seconds / ranks)),
      el("td", { class: "wide share" }, meter(seconds / ranks / end, TYPES[type].key), el("span", {}, percent(seconds / ranks / end))))));
  }
  draw();

  // Only a detail lists enough of the calls for their sums to be right.
  const sums = (step.detail?.type_counts ?? []).map((count, type) => count > 0 &&
    el("li", {}, swatch(TYPES[type].key), TYPES[type].name, el("b", {}, each(count))));
  return card("calls", title, help,
    whileZoomed(view, `For the whole step. ${view.trace ? "The call tree below follows" : "With a trace, a call tree would follow"} the zoom.`),
    sums.length > 0 && el("ul", { class: "legend" }, el("li", {}, "Calls of a rank:"), ...sums),
    el("table", { class: "calls" },
      el("thead", {}, el("tr", {}, ...headings, el("th", { scope: "col", class: "wide" }, "Of the step"))), body),
    step.calls.length > FIRST_CALLS && more);
}

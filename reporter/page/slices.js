// SPDX-License-Identifier: GPL-2.0-or-later
// Lost time by slice. Choosing a slice zooms every other view to it.
import { button, card, chooser, el, fill, lacking, tellOnHover } from "./dom.js";
import { clamp, duration, percent, period } from "./format.js";
import { whyNoDetail } from "./model.js";

/** @typedef {import("./model.js").View} View */
/** @typedef {{label: string, from: number, to: number, lost: number}} Slice */

const WORST_SLICES = 3;

/** @param {View} view @returns {Slicing[]} */
function slicingsOf({ step, bins }) {
  if (step.detail) return step.detail.slicings;
  const slices = (bins?.edges ?? []).slice(1).map((end, i) => ({ label: `slice ${i + 1}`, end_ns: end * 1e9 }));
  return [{ name: "equal", note: "Of equal length: a summary does not hold the program's iterations.", slices }];
}

/** @param {Slice} slice */
function sliceLines({ label, from, to, lost }) {
  return [label, period(from, to), `lost ${duration(lost)}, ${percent(lost / (to - from))} of the slice`];
}

/** Returns the elements, and a function that lays the bars on the time axis and marks the chosen one. */
function sliceBars(/** @type {View} */ view, /** @type {Slicing} */ slicing) {
  view.cuts = slicing.slices.map(({ end_ns }) => end_ns / 1e9);
  const slices = slicing.slices.map(({ label }, i) => {
    const [from, to] = [view.cuts[i - 1] ?? 0, view.cuts[i]];
    return { label, from, to, lost: view.split(from, to).lost };
  });
  const most = Math.max(...slices.map(({ lost }) => lost));
  const isChosen = (/** @type {Slice} */ slice) => view.slice === slice.label && Math.abs(view.from - slice.from) < 1e-6;
  const choose = (/** @type {Slice} */ slice) => view.zoom(slice.from, slice.to, slice.label);

  const bars = slices.map((slice) => {
    const bar = button({ "aria-label": sliceLines(slice).join(", ") },
      () => (isChosen(slice) ? view.reset() : choose(slice)),
      el("span", { style: `height: ${most ? (100 * slice.lost) / most : 0}%` }));
    tellOnHover(bar, () => sliceLines(slice));
    return bar;
  });
  const row = el("div", { class: slices.length > 48 ? "bars dense" : "bars", role: "group", "aria-label": "Slices" }, ...bars);
  row.addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (!move) return;
    event.preventDefault();
    const next = clamp(bars.findIndex((bar) => bar === event.target) + move, 0, bars.length - 1);
    choose(slices[next]);
    bars[next].focus();
  });

  const ends = el("div", { class: "ends" });
  const worst = slices.filter(({ lost }) => lost > 0).sort((a, b) => b.lost - a.lost).slice(0, WORST_SLICES);
  return {
    elements: [
      el("div", { class: "scaled" }, el("span", {}, duration(most)), row),
      ends,
      el("div", { class: "controls" }, worst.length ? "Worst:" : "No slice lost any time.", ...worst.map((slice) =>
        button({ class: "chip" }, () => choose(slice), slice.label, el("b", {}, duration(slice.lost))))),
    ],
    mark() {
      const chosen = slices.findIndex(isChosen);
      const shown = slices.filter(({ from, to }) => to > view.from + 1e-10 && from < view.to - 1e-10);
      const along = (/** @type {number} */ seconds) => clamp((100 * (seconds - view.from)) / (view.to - view.from), 0, 100);
      bars.forEach((bar, i) => {
        bar.setAttribute("aria-pressed", String(i === chosen));
        bar.tabIndex = i === (chosen < 0 ? slices.indexOf(shown[0]) : chosen) ? 0 : -1;
        bar.style.cssText = `left: ${along(slices[i].from)}%; right: ${100 - along(slices[i].to)}%`;
      });
      fill(ends, el("span", {}, shown[0]?.label), el("span", {}, shown.length > 1 && shown.at(-1)?.label));
    },
  };
}

/** @param {View} view */
export function slicesCard(view) {
  const title = "Lost time by slice";
  const help = "Slices follow the program: its iterations and phases are found in its events where it was traced, " +
    "and otherwise in when its ranks wait. Choose a bar to zoom every view to that slice, and again to go back. " +
    "With the keys: the arrows step from slice to slice.";
  if (!view.bins) return card("slices", title, help, lacking(whyNoDetail(view.step)));

  const slicings = slicingsOf(view);
  const body = el("div");
  const note = el("span", { class: "note" });
  let mark = () => {};
  const show = (/** @type {number} */ index) => {
    const bars = sliceBars(view, slicings[index]);
    fill(body, ...bars.elements);
    note.textContent = slicings[index].note;
    mark = bars.mark;
  };
  show(0);
  view.watch(() => mark());
  const { element } = chooser("Slices", slicings.map(({ name }) => name), 0, (index) => {
    show(index);
    view.changed();
  });
  return card("slices", title, help, el("div", { class: "controls" }, element, note), body);
}

// SPDX-License-Identifier: GPL-2.0-or-later
// What the step comes to, and what was found.
import { card, el } from "./dom.js";
import { culpritName, duration, percent } from "./format.js";

const GRADE_SIGNS = { unknown: "?", good: "✓", fair: "!", poor: "✕" };
const TIED = 0.95;
const MOST_TIED_NAMED = 4;

/** @param {string} name @param {string} figure @param {string} note */
function tile(name, figure, note) {
  return el("div", { class: figure.length > 22 ? "tile long" : "tile" },
    el("dt", {}, name), el("dd", {}, el("b", {}, figure), note));
}

/** @param {Summary} summary @param {number} lost */
function culpritTile(summary, lost) {
  const [first, second] = summary.culprits;
  const tied = summary.culprits.filter(({ seconds }) => seconds >= TIED * first.seconds);
  const brief = (/** @type {typeof first} */ culprit) => culpritName(summary, { ...culprit, node: null });
  if (tied.length > 1) {
    const more = tied.length > MOST_TIED_NAMED ? " and others" : "";
    return tile("Most waited for, tied", tied.slice(0, MOST_TIED_NAMED).map(brief).join(", ") + more,
      `each about ${percent(first.seconds / lost, 0)} of the lost time`);
  }
  return tile("Most waited for", culpritName(summary, first), `${percent(first.seconds / lost, 0)} of the lost time` +
    (second?.seconds > first.seconds / 2 ? `; ${brief(second)}, ${percent(second.seconds / lost, 0)}` : ""));
}

/** @param {Summary} summary */
function tiles(summary) {
  const lost = summary.lost_seconds;
  if (lost === null) return null;
  const blamed = (summary.lost_fraction ?? 0) >= 0.001 && (summary.deadlock_seconds ?? 0) < 0.95 * lost;
  const [place] = summary.places;
  return el("dl", { class: "tiles" },
    tile("Lost time", percent(summary.lost_fraction), `${duration(lost)} of ${duration(summary.elapsed_seconds)}`),
    summary.parallel_efficiency !== null &&
      tile("Parallel efficiency", percent(summary.parallel_efficiency, 0), "of the time at work"),
    blamed && summary.culprits.length > 0 && culpritTile(summary, lost),
    blamed && place && tile("Where", place.name ?? "", `${percent(place.seconds / lost, 0)} of the lost time`));
}

/** @param {Step} step */
export function verdictCard({ verdict, summary }) {
  const section = card("verdict", verdict.headline,
    "Time is lost when at least half of the ranks wait in MPI while some rank works on without a break. " +
    "Those that work share the blame, as do the places where they are. Under OpenMP, each thread counts as a rank would. " +
    "It is also lost when all ranks wait in MPI until they are ended, as in a deadlock. " +
    "The verdict speaks of lost time from 5% of the step, and calls it much from 25%.",
    verdict.lines.length > 0 && el("p", { class: "lead" }, verdict.lines.join(" ")),
    tiles(summary),
    summary.findings.length > 0 &&
      el("ul", { class: "findings" }, ...summary.findings.map(({ text }) => el("li", {}, text))),
    el("ul", { class: "legend" }, ...[...verdict.readings, verdict.traces].map((line) => line && el("li", {}, line))));
  section.classList.add(verdict.grade);
  section.firstElementChild?.prepend(el("span", { class: "sign", "aria-hidden": "true" }, GRADE_SIGNS[verdict.grade]));
  return section;
}

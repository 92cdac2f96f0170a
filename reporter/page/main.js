// SPDX-License-Identifier: GPL-2.0-or-later
// Lays out the page of one step at a time.
import { blameCards, hotCard } from "./blame.js";
import { callsCard } from "./calls.js";
import { button, chooser, el, fill, lacking, tell } from "./dom.js";
import { rankCards } from "./events.js";
import { percent, period } from "./format.js";
import { groupsCard } from "./groups.js";
import { jobCard, useCard } from "./ledger.js";
import { mapCard } from "./map.js";
import { View } from "./model.js";
import { slicesCard } from "./slices.js";
import { timelineCard } from "./timeline.js";
import { verdictCard } from "./verdict.js";

const LACKING_IN_SUMMARY = "This page is made from a summary. It lacks the map of ranks, the groups of ranks, the program's iterations " +
  "and blame over time. For those, the job's owner runs `workviz show JOBID --html FILE` on the copy that `--workviz` left. " +
  "The events, call tree and sunburst also need `--workviz=trace`.";

/** @type {PageData} */
const pageData = JSON.parse(document.getElementById("data")?.textContent ?? "");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const pageTitle = el("h1", {}, "No steps");
const pageBody = el("main");
/** @type {View | undefined} */
let shownView;

/** @param {View} view */
function zoomBar(view) {
  const shown = el("output", { id: "shown" });
  const control = (/** @type {string} */ label, /** @type {string} */ sign, /** @type {() => void} */ action) =>
    button({ "aria-label": label, title: label }, action, sign);
  const bar = el("nav", { class: "zoom", "aria-label": "Zoom" }, shown,
    control("Earlier", "←", () => view.pan(-0.5)), control("Later", "→", () => view.pan(0.5)),
    control("Zoom out", "−", () => view.scale(2)), control("Zoom in", "+", () => view.scale(0.5)),
    control("Show all", "All", () => view.reset()));
  view.watch(() => {
    fill(shown, el("b", {}, view.slice || (view.isWhole ? "Whole step" : "Zoomed")), ` ${period(view.from, view.to)}`);
    bar.classList.toggle("active", !view.isWhole);
  });
  return bar;
}

/** @param {Step} step */
function showStep(step) {
  const view = (shownView = new View(step));
  pageTitle.textContent = step.verdict.title;
  const measured = step.summary.status !== "not_measured";
  fill(pageBody, verdictCard(step), measured && step.source === "summary" && lacking(LACKING_IN_SUMMARY), useCard(step.summary),
    Boolean(view.bins || step.detail || view.trace) && zoomBar(view), timelineCard(view),
    ...(measured ? [mapCard(view), slicesCard(view), el("div", { class: "pair" }, ...blameCards(view)),
      hotCard(view), groupsCard(view), callsCard(view), ...rankCards(view)] : []));
  view.changed();
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  shownView?.changed();
}

function start() {
  const { job, steps, version } = pageData;
  const losses = steps.map(({ summary }) => summary.lost_rank_seconds ?? summary.lost_seconds ?? -1);
  const worst = losses.indexOf(losses.reduce((a, b) => Math.max(a, b), -1));
  const names = steps.map(({ verdict, summary }) =>
    `${verdict.title}${summary.lost_fraction !== null ? ` — ${percent(summary.lost_fraction)} lost` : summary.status === "partial" ? " — partial" : ""}`);
  setTheme(prefersDark.matches);
  document.body.append(
    el("header", { class: "top" }, el("span", { class: "brand" }, "workviz"), pageTitle,
      button({ id: "theme", "aria-label": "Switch between light and dark", title: "Light or dark" },
        () => setTheme(document.documentElement.dataset.theme !== "dark"), "◐")),
    job ? jobCard(job, steps) : "",
    steps.length > 1 ? chooser("Step", names, worst, (index) => showStep(steps[index])).element : "",
    pageBody, el("footer", {}, `workviz ${version}`));
  if (steps.length > 0) showStep(steps[worst]);

  let width = document.body.clientWidth;
  new ResizeObserver(() => {
    if (width !== (width = document.body.clientWidth)) requestAnimationFrame(() => shownView?.changed());
  }).observe(document.body);
  prefersDark.addEventListener("change", () => matchMedia("print").matches || setTheme(prefersDark.matches));
  addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey, target }) => {
    const typed = key === "0" && target instanceof HTMLSelectElement;
    if ((key === "Escape" || key === "0") && !(ctrlKey || metaKey || altKey || typed)) shownView?.reset();
  });
  let wasDark = false;
  addEventListener("beforeprint", () => {
    wasDark = document.documentElement.dataset.theme === "dark";
    setTheme(false);
  });
  addEventListener("afterprint", () => setTheme(wasDark));
  addEventListener("scroll", () => tell([]));
  requestAnimationFrame(() => setTimeout(() => performance.mark("drawn")));
}

start();

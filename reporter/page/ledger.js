// SPDX-License-Identifier: GPL-2.0-or-later
// Where the core-seconds went: in the whole job, over time, and node by node.
import { card, el, lacking, legend, tellOnHover } from "./dom.js";
import { counted, duration, percent, period } from "./format.js";

/** @typedef {Record<string, number>} Amounts by class */

/** Each class of the ledger, in order, and its colour. */
const LEDGER_COLOURS = {
  working: "productive", busy: "kernel", lost: "lost", waiting: "communication", stalled: "collective",
  io: "unresolved", idle: "startup", unused: "waiting", unknown: "other",
};
const LEDGER_COLUMNS = 96;
const LEAST_NAMED = 0.005;

/** @param {Amounts} amounts */
function amountOfAll(amounts) {
  return Object.values(amounts).reduce((a, b) => a + b, 0);
}

/** The name, colour and share of each class that is worth a word. @param {Amounts} amounts */
function namedClasses(amounts) {
  return Object.entries(LEDGER_COLOURS)
    .map(([name, colour]) => ({ name, colour, share: (amounts[name] ?? 0) / amountOfAll(amounts) }))
    .filter(({ share }) => share >= LEAST_NAMED);
}

/** @param {Amounts} amounts @param {string} kind its class in page.css @param {string} title */
function stack(amounts, kind, title) {
  const classes = namedClasses(amounts);
  const lines = [title, ...classes.map(({ name, share }) => `${name} ${percent(share, 0)}`)];
  const element = el("div", { class: kind, role: "img", "aria-label": lines.join(", ") },
    ...classes.map(({ colour, share }) => el("span", { style: `flex: ${share}; background: var(--${colour})` })));
  tellOnHover(element, () => lines);
  return element;
}

/** The CPUs of each class in one of a step's slices. @param {Summary} summary @param {number} slice @returns {Amounts} */
function sliceOfStep(summary, slice) {
  const isScript = !/^\d/.test(summary.step_id ?? "0");
  const cpus = isScript ? 0 : (summary.cpus ?? 0);
  const busy = summary.busy_timeline[slice];
  if (typeof busy !== "number") return { unknown: cpus };
  const io = summary.blocked_timeline[slice] ?? 0;
  const idle = Math.max(cpus - busy - io, 0);
  const [working, lost, productive, communication] = [summary.working_timeline, summary.lost_timeline,
    summary.productive_timeline, summary.communication_timeline].map((series) => (series[slice] ?? 0) / 100);
  if (lost + productive + communication === 0) return { busy, io, idle };
  const waits = busy * (1 - working);
  const inLostTime = Math.min(waits, busy * lost);
  return { working: busy * working, lost: inLostTime, waiting: waits - inLostTime, io, idle };
}

/** @param {Summary[]} summaries @param {number} start @param {number} seconds @param {number} cpus */
function columnsOverTime(summaries, start, seconds, cpus) {
  const width = seconds / LEDGER_COLUMNS;
  /** @type {Amounts[]} */
  const columns = Array.from({ length: LEDGER_COLUMNS }, () => ({}));
  for (const summary of summaries) {
    const slices = summary.busy_timeline.length || 1;
    const length = (summary.elapsed_seconds ?? 0) / slices / width;
    for (let slice = 0; slice < slices; slice++) {
      const from = ((summary.start_time ?? start) - start) / width + slice * length;
      for (let i = Math.max(Math.floor(from), 0); i < Math.min(from + length, LEDGER_COLUMNS); i++)
        for (const [name, amount] of Object.entries(sliceOfStep(summary, slice)))
          columns[i][name] = (columns[i][name] ?? 0) + amount * (Math.min(from + length, i + 1) - Math.max(from, i));
    }
  }
  for (const column of columns) column.unused = Math.max(cpus - amountOfAll(column), 0);
  return el("div", {},
    el("div", { class: "columns" }, ...columns.map((column, i) => stack(column, "column", period(i * width, (i + 1) * width)))),
    el("div", { class: "ends" }, el("span", {}, "0"), el("span", {}, `${counted(cpus, "CPU")} high`), el("span", {}, duration(seconds))));
}

/** @param {Amounts} amounts */
function ledgerLegend(amounts) {
  return legend(namedClasses(amounts).map(({ colour, name, share }) => [colour, name, percent(share, 0)]));
}

const OVER_TIME_HELP = "Each column divides the CPUs at one time. Busy CPUs are divided among working and waiting by " +
  "what the ranks were doing, so a rank that sleeps while it waits shows as idle. io is time blocked on files.";

/** @param {Job} job @param {Step[]} steps */
export function jobCard({ title, verdict, resources, advice, report }, steps) {
  const summaries = steps.map(({ summary }) => summary);
  const isOneRun = report.members === 1 && summaries.some(({ busy_timeline }) => busy_timeline.length > 0) &&
    summaries.every(({ suspended_seconds }) => !suspended_seconds);
  const section = card("job", verdict ?? title,
    `Each core-second that Slurm allocated is in one class. Busy is CPU time in which waits were not measured. ${OVER_TIME_HELP}`,
    el("p", { class: "lead" }, `${title}. ${resources ?? ""}`),
    report.core_seconds > 0 && el("div", {}, stack(report.ledger, "split", "The whole job"), ledgerLegend(report.ledger)),
    isOneRun && columnsOverTime(summaries, report.start_time ?? 0, report.elapsed_seconds ?? 0, report.cpus ?? 0),
    el("ul", { class: "findings" }, ...advice.map((text, i) =>
      el("li", {}, text, " ", report.findings[i].change && el("code", {}, report.findings[i].change)))));
  section.classList.add({ good: "good", wasteful: "poor", unknown: "unknown" }[report.verdict]);
  return section;
}

/** @param {Summary} summary */
export function useCard(summary) {
  const seconds = summary.elapsed_seconds ?? 0;
  if (summary.node_use.length === 0 || seconds === 0) return null;
  // mpirun's step is given one CPU on each node, and its ranks take the job's.
  const cpusOf = (/** @type {number} */ cpus) => Math.max(cpus, (summary.cpus ?? 0) / (summary.nodes ?? 1));
  const rows = summary.node_use.map(({ node, cpus, cpu_seconds, blocked_seconds }) => {
    const busy = cpu_seconds ?? 0, io = blocked_seconds ?? 0;
    const amounts = { busy, io, idle: Math.max(cpusOf(cpus ?? 0) * seconds - busy - io, 0) };
    return el("li", {}, el("span", { class: "name" }, node), stack(amounts, "split", node ?? ""),
      el("span", { class: "note" }, `${(busy / seconds).toFixed(1)} CPUs busy`));
  });
  return card("use", "The step's CPUs, over time and by node", `${OVER_TIME_HELP} The least busy node comes first.`,
    summary.busy_timeline.length > 0 ? columnsOverTime([summary], summary.start_time ?? 0, seconds, summary.cpus ?? 0)
      : lacking("`workviz-node` did not watch all of this step, so it has only the totals."),
    el("ul", { class: "nodes" }, ...rows),
    legend(Object.entries(LEDGER_COLOURS).filter(([name]) => name !== "stalled").map(([name, colour]) => [colour, name])),
    rows.length < (summary.nodes ?? 0) - 1 && el("p", { class: "note" }, `${rows.length} of its ${summary.nodes} nodes are shown.`));
}

// SPDX-License-Identifier: GPL-2.0-or-later
// One rank's calls, merged by path, in the period that is shown.
import { button, card, el, fill, meter, swatch } from "./dom.js";
import { duration, whole } from "./format.js";
import { TYPES } from "./model.js";

/** @typedef {import("./model.js").View} View */

/**
 * @typedef {object} Branch
 * @property {number} index among the trace's nodes; -1 for the root, which is the period itself
 * @property {string} name
 * @property {number} type
 * @property {number} depth from 1
 * @property {number} count
 * @property {number} seconds its children's included
 * @property {Branch | null} parent
 * @property {Branch[]} children longest first
 */

/** Calls `visit` with the node, beginning and end of each event in the period. */
export function eachEvent(/** @type {View} */ view, /** @type {(node: number, from: number, to: number) => void} */ visit) {
  const { events } = view.trace;
  for (let i = 0, ns = 0; i < events.length; i += 3) {
    ns += events[i + 1];
    const [from, to] = [ns / 1e9, (ns + events[i + 2]) / 1e9];
    if (from >= view.to) break;
    if (to > view.from) visit(events[i], from, to);
  }
}

/** The tree of what passes the filters. What is in a hidden event goes to that event's parent. */
export function growTree(/** @type {View} */ view) {
  const { nodes, rank } = view.trace;
  const totals = nodes.map(({ count, ns }) => (view.isWhole ? { count, seconds: ns / 1e9 } : { count: 0, seconds: 0 }));
  if (!view.isWhole) {
    eachEvent(view, (node, from, to) => {
      totals[node].count++;
      totals[node].seconds += Math.min(to, view.to) - Math.max(from, view.from);
    });
  }
  /** @type {Branch} */
  const root = { index: -1, name: `rank ${rank}`, type: 0, depth: 0, count: 1, seconds: view.to - view.from, parent: null, children: [] };
  /** @type {Branch[]} */
  const hosts = [];
  nodes.forEach(({ parent: above, name, type }, index) => {
    const parent = (hosts[index] = hosts[above] ?? root);
    if (!view.types[type] || totals[index].count === 0 || parent.depth >= view.depth) return;
    hosts[index] = { index, name, type, depth: parent.depth + 1, ...totals[index], parent, children: [] };
    parent.children.push(hosts[index]);
  });
  for (const { children } of new Set([root, ...hosts])) children.sort((a, b) => b.seconds - a.seconds);
  return root;
}

/**
 * The branches under one, each before its children.
 * @param {Branch} branch
 * @param {(branch: Branch) => boolean} isOpen
 * @returns {Branch[]}
 */
export function descendants(branch, isOpen = () => true) {
  return branch.children.flatMap((child) => [child, ...(isOpen(child) ? descendants(child, isOpen) : [])]);
}

/** @param {Branch} branch */
export function branchLines({ name, seconds, count }) {
  return [name, `${duration(seconds)} in ${whole(count)} × ${duration(seconds / count)}`];
}

/** @param {View} view */
export function treeCard(view) {
  const body = el("tbody");
  /** @type {Set<object>} */
  const closed = new Set();
  const isOpen = (/** @type {Branch} */ { index }) => !closed.has(view.trace.nodes[index]);

  const row = (/** @type {Branch} */ branch) => {
    const { index, name, type, depth, count, seconds, children } = branch;
    const fold = () => {
      if (!closed.delete(view.trace.nodes[index])) closed.add(view.trace.nodes[index]);
      draw();
      document.getElementById(`fold-${index}`)?.focus();
    };
    return el("tr", {},
      el("th", { scope: "row", class: "name" }, el("div", { class: "twig", style: `margin-left: ${Math.min(depth - 1, 8) * 14}px` },
        children.length > 0
          ? button({ class: "fold", id: `fold-${index}`, "aria-label": `What runs in ${name}`, "aria-expanded": String(isOpen(branch)) }, fold)
          : el("span", { class: "fold" }),
        swatch(TYPES[type].key), el("span", {}, name))),
      el("td", {}, whole(count)), el("td", {}, duration(seconds)),
      el("td", { class: "wide" }, meter(seconds / (view.to - view.from), TYPES[type].key)));
  };
  const draw = () => fill(body, ...descendants(growTree(view), isOpen).map(row));
  view.watch(draw);

  return card("tree", "Call tree",
    "The chosen rank's calls, merged by path, in the period that is shown. A call's time includes that of the calls under it.",
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Call tree" }, el("table", {},
      el("thead", {}, el("tr", {}, ...["Name", "Calls", "Time"].map((name) => el("th", { scope: "col" }, name)), el("td", { class: "wide" }))), body)));
}

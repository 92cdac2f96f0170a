// SPDX-License-Identifier: GPL-2.0-or-later
// The call tree as rings, in which an angle is a share of time.
import { button, card, el, fill, tell, tellOnHover } from "./dom.js";
import { duration, percent } from "./format.js";
import { TYPES } from "./model.js";
import { branchLines, descendants, growTree } from "./tree.js";

/** @typedef {import("./tree.js").Branch} Branch */

const HUB_RADIUS = 44;
const RIM_RADIUS = 100;
const MOST_RINGS = 4;
const LEAST_TURN = 0.002;

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svgElement(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return element;
}

/** `from` and `to` are turns. @param {number} from @param {number} to @param {number} inner @param {number} outer */
function arcPath(from, to, inner, outer) {
  const end = Math.min(to, from + 0.9999);
  const point = (/** @type {number} */ turn, /** @type {number} */ radius) =>
    `${(radius * Math.sin(2 * Math.PI * turn)).toFixed(3)} ${(-radius * Math.cos(2 * Math.PI * turn)).toFixed(3)}`;
  const large = Number(end - from > 0.5);
  return `M ${point(from, outer)} A ${outer} ${outer} 0 ${large} 1 ${point(end, outer)} ` +
    `L ${point(end, inner)} A ${inner} ${inner} 0 ${large} 0 ${point(from, inner)} Z`;
}

/**
 * @param {Branch} parent @param {number} seconds of a whole turn @param {number} from
 * @returns {{branch: Branch, from: number, to: number, ring: number}[]}
 */
function arcsUnder(parent, seconds, from = 0, ring = 0) {
  return parent.children.flatMap((branch) => {
    const arc = { branch, from, to: (from = Math.min(from + branch.seconds / seconds, 1)), ring };
    if (!(arc.to - arc.from >= LEAST_TURN) || ring === MOST_RINGS) return [];
    return [arc, ...arcsUnder(branch, seconds, arc.from, ring + 1)];
  });
}

/** @param {import("./model.js").View} view */
export function sunburstCard(view) {
  const picture = svgElement("svg", { viewBox: "-101 -101 202 202", role: "group", "aria-label": "Sunburst" });
  const name = el("span", { class: "name" });
  const figure = el("b");
  /** @type {object | undefined} */
  let focus;
  /** @type {Branch} */
  let centre;
  const enter = (/** @type {Branch | null} */ branch) => {
    focus = view.trace.nodes[branch?.index ?? -1];
    tell([]);
    draw();
    hub.focus();
  };
  const hub = button({ class: "hub" }, () => enter(centre.parent), name, figure);
  const caption = (/** @type {Branch} */ branch) => {
    name.textContent = branch === centre && centre.parent ? `↩ ${branch.name}` : branch.name;
    figure.textContent = duration(branch.seconds);
  };

  function draw() {
    const root = growTree(view);
    centre = descendants(root).find(({ index }) => view.trace.nodes[index] === focus) ?? root;
    const inCalls = centre.children.reduce((sum, { seconds }) => sum + seconds, 0);
    const arcs = arcsUnder(centre, inCalls);
    note.textContent = inCalls > 0 && inCalls < 0.99 * centre.seconds
      ? `A whole turn is the ${percent(inCalls / centre.seconds)} of its time that is in these calls.` : "";
    const width = (RIM_RADIUS - HUB_RADIUS) / Math.max(1, ...arcs.map(({ ring }) => ring + 1));
    const track = svgElement("path", { d: arcPath(0, 1, HUB_RADIUS, HUB_RADIUS + width), fill: "var(--well)" });
    fill(picture, track, ...arcs.map(({ branch, from, to, ring }) => {
      const lines = [...branchLines(branch), `${percent(branch.seconds / centre.seconds)} of ${centre.name}`];
      const path = svgElement("path", {
        d: arcPath(from, to, HUB_RADIUS + ring * width, HUB_RADIUS + (ring + 1) * width),
        fill: `var(--${TYPES[branch.type].key})`, role: "button", tabindex: ring ? -1 : 0, "aria-label": lines.join(", "),
      });
      tellOnHover(path, () => lines);
      path.addEventListener("click", () => enter(branch));
      path.addEventListener("focus", () => caption(branch));
      path.addEventListener("blur", () => caption(centre));
      path.addEventListener("keydown", (event) => {
        if (event.key !== "Enter" && event.key !== " ") return;
        event.preventDefault();
        enter(branch);
      });
      return path;
    }));
    caption(centre);
    const top = arcs.filter(({ ring }) => ring === 0).slice(0, 3);
    fill(largest, ...top.map(({ branch }) =>
      el("li", {}, el("span", { class: "name" }, branch.name), el("b", {}, percent(branch.seconds / centre.seconds)))));
  }
  const largest = el("ol", { class: "largest" });
  const note = el("p", { class: "note" });
  view.watch(draw);
  return card("sunburst", "Sunburst",
    "The call tree as rings, clockwise from the longest: an angle is a share of the time in calls, and a gap is a call's own time. " +
    "Choose an arc to descend into it, and the middle to go back.",
    el("div", { class: "rings" }, hub, picture), note, largest);
}

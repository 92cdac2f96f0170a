// SPDX-License-Identifier: GPL-2.0-or-later
// Builds elements. Strings always become plain text, so no name can become markup or hide another.
import { plain } from "./format.js";

/** @typedef {Node | string | null | false | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean>} attributes
 * @param {Child[]} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== false) element.setAttribute(name, value === true ? "" : String(value));
  return fill(element, ...children);
}

/** Lets a long C++ name wrap between its parts. @param {string} text @returns {(Node | string)[]} */
function breakable(text) {
  return text ? text.split("::").flatMap((part, i) => (i ? ["::", document.createElement("wbr"), part] : part)) : [];
}

/**
 * Replaces an element's children.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => (typeof child === "string" ? breakable(plain(child)) : child || [])));
  return parent;
}

/**
 * @param {Record<string, string | number | boolean>} attributes
 * @param {() => void} action
 * @param {Child[]} children
 */
export function button(attributes, action, ...children) {
  const element = el("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * A labelled list to choose from.
 * @param {string} label
 * @param {string[]} options
 * @param {number} chosen
 * @param {(index: number) => void} action
 */
export function chooser(label, options, chosen, action) {
  const select = el("select", { "aria-label": label }, ...options.map((text) => el("option", {}, text)));
  select.selectedIndex = chosen;
  select.addEventListener("change", () => action(select.selectedIndex));
  return { select, element: el("label", { class: "chooser" }, label, select) };
}

/**
 * One view, with its help note.
 * @param {string} id
 * @param {string} title
 * @param {string} help
 * @param {Child[]} children
 */
export function card(id, title, help, ...children) {
  const note = el("p", { class: "help", id: `${id}-help`, hidden: true }, help);
  const toggle = button(
    { class: "ask", "aria-label": `Help: ${title}`, "aria-expanded": "false", "aria-controls": note.id },
    () => toggle.setAttribute("aria-expanded", String(!note.toggleAttribute("hidden"))),
    "?",
  );
  return el("section", { class: "card", id, "aria-labelledby": `${id}-title` },
    el("header", {}, el("h2", { id: `${id}-title` }, title), toggle), note, ...children);
}

/** Says how to get what a view lacks. Words between backticks are commands. @param {string} text */
export function lacking(text) {
  return el("p", { class: "lacking" },
    ...text.split("`").map((words, i) => (i % 2 ? el("code", {}, words) : words)));
}

/** A note that shows only while the view is zoomed. @param {import("./model.js").View} view @param {string} text */
export function whileZoomed(view, text) {
  const note = el("p", { class: "note", hidden: true }, text);
  view.watch(() => void (note.hidden = view.isWhole));
  return note;
}

/** @param {string} colour the name of a variable of page.css */
export function swatch(colour) {
  return el("span", { class: "swatch", style: `background: var(--${colour})` });
}

/** @param {number} share @param {string} colour */
export function meter(share, colour) {
  const width = Number.isFinite(share) ? Math.min(100 * share, 100) : 0;
  return el("span", { class: "meter" },
    el("span", { style: `width: ${width}%; background: var(--${colour})` }));
}

/** @param {[string, string, string?][]} items the colour, name and figure of each */
export function legend(items) {
  return el("ul", { class: "legend" }, ...items.map(([colour, name, figure]) =>
    el("li", {}, swatch(colour), name, figure && el("b", {}, figure))));
}

const tooltip = el("div", { class: "tooltip", role: "tooltip", hidden: true });

/** Shows lines beside the pointer, the first in bold; no lines hide it. */
export function tell(/** @type {string[]} */ lines, x = 0, y = 0) {
  tooltip.hidden = lines.length === 0;
  if (tooltip.hidden) return;
  document.body.append(fill(tooltip, ...lines.map((line, i) => el(i ? "div" : "b", {}, line))));
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const right = document.documentElement.clientWidth;
  tooltip.style.left = `${Math.max(4, x + 16 + width > right ? x - 12 - width : x + 12)}px`;
  tooltip.style.top = `${Math.max(4, y + 20 + height > innerHeight ? y - 12 - height : y + 16)}px`;
}

/** @param {HTMLElement | SVGElement} element @param {() => string[]} lines */
export function tellOnHover(element, lines) {
  element.addEventListener("pointermove", (event) => {
    if (event instanceof PointerEvent) tell(lines(), event.clientX, event.clientY);
  });
  element.addEventListener("pointerleave", () => tell([]));
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Groups of ranks that behave alike, each with its representative.
import { button, card, el, lacking } from "./dom.js";
import { counted, percent, rankName } from "./format.js";
import { bytesOf, whyNoDetail } from "./model.js";

/** @param {Group} group @param {RankMap} map */
function profileStrip(group, map) {
  const shares = [...bytesOf(group.profile)].slice(0, Math.ceil(map.columns / map.columns_per_window));
  return el("div", { class: "strip", role: "img", "aria-label": `When rank ${group.representative} worked` },
    ...shares.map((share) => el("span", { style: `height: ${share / 2.55}%` })));
}

/** @param {import("./model.js").View} view */
export function groupsCard(view) {
  const { detail, summary, traces } = view.step;
  const title = "Ranks that behave alike";
  const help = "Ranks are grouped by how much they worked at each time of the whole step. " +
    "The representative is the member nearest to its group's middle, and the strip shows when it worked. " +
    "Choose it to see its events, or its place in the map.";
  if (!detail) return card("groups", title, help, lacking(whyNoDetail(view.step)));

  const show = (/** @type {number} */ rank) => {
    view.showRank(rank);
    document.getElementById(traces.some((trace) => trace.rank === rank) ? "rank" : "map")?.scrollIntoView();
  };
  return card("groups", title, help,
    el("ol", { class: "groups" }, ...detail.groups.map((group) => el("li", {},
      el("div", {}, el("b", {}, counted(group.size, "rank")), el("div", { class: "note members" }, group.ranks)),
      el("div", {}, `${percent(group.working)} working`, el("div", { class: "note" }, "like ",
        button({ class: "link" }, () => show(group.representative), rankName(group.representative, group.node)))),
      detail.map && profileStrip(group, detail.map)))),
    (summary.runs ?? 1) > 1 && el("p", { class: "note" }, "Of the step's largest run."));
}

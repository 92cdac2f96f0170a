// SPDX-License-Identifier: GPL-2.0-or-later
// Numbers and names as people read them. What is unknown is a dash, never 0.

const UNKNOWN = "–";
const wholeNumbers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @type {[number, string][]} */
const UNITS = [[3600, "h"], [1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]];

/** @param {Maybe} seconds */
export function duration(seconds) {
  if (seconds === null || !Number.isFinite(seconds)) return UNKNOWN;
  const [size, unit] = UNITS.find(([size]) => seconds >= 0.9995 * size) ?? [1, "s"];
  const value = seconds / size;
  return `${value.toFixed(value >= 100 || seconds < 1e-9 ? 0 : value >= 10 ? 1 : 2)} ${unit}`;
}

/** The unit for times up to `seconds`. @param {number} seconds */
export function timeUnit(seconds) {
  return UNITS.find(([size]) => seconds >= 2 * size) ?? UNITS[UNITS.length - 1];
}

/** A time with enough digits to tell it from one `step` away. */
export function moment(/** @type {number} */ seconds, /** @type {number} */ step, end = seconds) {
  const [size, unit] = timeUnit(Math.max(end, step));
  const decimals = Math.min(Math.max(Math.ceil(-Math.log10(step / size) - 1e-9), 0), 12);
  return `${(seconds / size).toFixed(decimals)} ${unit}`;
}

/** @param {number} from @param {number} to */
export function period(from, to) {
  const step = Math.max(to - from, 1e-9) / 100;
  return `${moment(from, step, to).split(" ")[0]}–${moment(to, step)}`;
}

/** @param {Maybe} share */
export function percent(share, decimals = 1) {
  return share !== null && Number.isFinite(share) ? `${(100 * share).toFixed(decimals)}%` : UNKNOWN;
}

/** @param {number} number */
export function whole(number) {
  return Number.isFinite(number) ? wholeNumbers.format(number) : UNKNOWN;
}

/** @param {number} number @param {string} noun */
export function counted(number, noun) {
  return `${whole(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** Spells out control and direction characters, which could disguise a name. */
export function plain(/** @type {string | null} */ text) {
  return (text ?? "").replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) =>
    `\\u${(character.codePointAt(0) ?? 0).toString(16).padStart(4, "0")}`);
}

/** @param {number} rank @param {string | null} node */
export function rankName(rank, node) {
  return node ? `rank ${rank} on ${plain(node)}` : `rank ${rank}`;
}

/** @param {number} value @param {number} low @param {number} high */
export function clamp(value, low, high) {
  return Math.min(Math.max(value, low), high);
}

/** @param {Summary} summary @param {Summary["culprits"][0]} culprit */
export function culpritName(summary, { rank, node, thread }) {
  if (thread === null) return rankName(rank, node);
  return summary.mpi_calls === 0 ? `thread ${thread}` : `thread ${thread} of ${rankName(rank, node)}`;
}

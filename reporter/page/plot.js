// SPDX-License-Identifier: GPL-2.0-or-later
// A canvas on the time axis that all plots share, with its zoom, keys and tooltip.
import { el, tell } from "./dom.js";
import { clamp, moment, timeUnit } from "./format.js";

/** @typedef {import("./model.js").View} View */

/**
 * The area within the axes, in CSS pixels from its own top left corner.
 * @typedef {object} Frame
 * @property {CanvasRenderingContext2D} pen
 * @property {number} width
 * @property {number} height
 * @property {(seconds: number) => number} x
 * @property {(x: number) => number} time
 * @property {(name: string) => string} colour a variable of page.css
 */

/**
 * @typedef {object} Plot
 * @property {string} label
 * @property {() => number} height
 * @property {(frame: Frame) => void} paint
 * @property {(frame: Frame) => [number, string][]} marks the y and text of each on the left
 * @property {(x: number, y: number, frame: Frame) => string[]} describe
 * @property {(top: number, bottom: number) => void} [chooseRows] shares of the height
 * @property {(event: KeyboardEvent) => boolean} [key] whether it took the key
 * @property {() => void} [leave]
 */

const MARGIN = { left: 52, right: 4, top: 8, bottom: 24 };
const LEAST_DRAG = 6;

/** @param {View} view @param {Frame} frame */
function drawTimeAxis(view, { pen, width, height, x, colour }) {
  const [unit] = timeUnit(view.to);
  const digits = moment(view.to, (view.to - view.from) / 10).length;
  const rough = ((view.to - view.from) / unit) * ((30 + 7 * digits) / width);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = unit * power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  pen.textBaseline = "top";
  for (let i = Math.ceil(view.from / step - 1e-9); i * step <= view.to; i++) {
    const at = x(i * step);
    pen.fillStyle = colour("line");
    pen.fillRect(Math.min(at, width - 1), height, 1, 4);
    pen.fillStyle = colour("faint");
    pen.textAlign = at > width - 3.5 * digits ? "right" : "center";
    pen.fillText(i ? moment(i * step, step, view.to) : "0", at, height + 8);
  }
}

/** @param {View} view @param {Plot} plot @param {HTMLCanvasElement} canvas @returns {Frame} */
function drawPlot(view, plot, canvas) {
  const height = plot.height();
  canvas.style.height = `${MARGIN.top + height + MARGIN.bottom}px`;
  const width = Math.max(canvas.clientWidth - MARGIN.left - MARGIN.right, 1);
  canvas.width = Math.round(canvas.clientWidth * devicePixelRatio);
  canvas.height = Math.round(canvas.clientHeight * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  const { from, to } = view;
  /** @type {Frame} */
  const frame = {
    pen, width, height,
    x: (seconds) => ((seconds - from) / (to - from)) * width,
    time: (x) => from + (x / width) * (to - from),
    colour: (name) => style.getPropertyValue(`--${name}`),
  };
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate(MARGIN.left, MARGIN.top);
  pen.font = `11px ${style.fontFamily}`;
  pen.fillStyle = frame.colour("well");
  pen.fillRect(0, 0, width, height);

  pen.save();
  pen.rect(0, 0, width, height);
  pen.clip();
  pen.beginPath();
  plot.paint(frame);
  pen.restore();

  drawTimeAxis(view, frame);
  pen.fillStyle = frame.colour("faint");
  pen.textAlign = "right";
  pen.textBaseline = "middle";
  for (const [y, text] of plot.marks(frame)) pen.fillText(text, -7, y, MARGIN.left - 8);
  return frame;
}

/** @param {View} view @param {KeyboardEvent} event @returns {boolean} whether it took the key */
function zoomByKey(view, { key }) {
  if (key === "+" || key === "=") view.scale(0.5);
  else if (key === "-") view.scale(2);
  else if (key === "ArrowLeft") view.pan(-0.25);
  else if (key === "ArrowRight") view.pan(0.25);
  else return false;
  return true;
}

/** @param {View} view @param {Plot} plot */
export function timePlot(view, plot) {
  const canvas = el("canvas", {
    tabindex: 0, role: "img",
    "aria-label": `${plot.label}. Plus and minus zoom, the arrows move, and 0 shows all.`,
  });
  const brush = el("div", { class: "brush", hidden: true });
  /** @type {Frame} */
  let frame;
  /** @type {{x: number, y: number} | null} */
  let start = null;
  const draw = () => void (frame = drawPlot(view, plot, canvas));
  view.watch(draw);

  const locate = (/** @type {MouseEvent} */ event) => {
    const box = canvas.getBoundingClientRect();
    return {
      x: clamp(event.clientX - box.left - MARGIN.left, 0, frame.width),
      y: clamp(event.clientY - box.top - MARGIN.top, 0, frame.height),
    };
  };
  const dragged = (/** @type {MouseEvent} */ event) => {
    const end = locate(event);
    const { x, y } = start ?? end;
    const wide = Math.abs(end.x - x) >= LEAST_DRAG;
    const tall = Boolean(plot.chooseRows) && Math.abs(end.y - y) >= 2 * LEAST_DRAG;
    const [left, right] = wide ? [Math.min(x, end.x), Math.max(x, end.x)] : [0, frame.width];
    const [top, bottom] = tall ? [Math.min(y, end.y), Math.max(y, end.y)] : [0, frame.height];
    return wide || tall ? { left, right, top, bottom, wide } : null;
  };
  const describe = (/** @type {MouseEvent} */ event) => {
    const { x, y } = locate(event);
    tell(plot.describe(x, y, frame), event.clientX, event.clientY);
  };
  const stop = () => {
    start = null;
    brush.hidden = true;
  };

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    start = locate(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    const box = dragged(event);
    brush.hidden = !box;
    if (!box) return describe(event);
    tell([]);
    brush.style.cssText = `left: ${MARGIN.left + box.left}px; top: ${MARGIN.top + box.top}px;
      width: ${box.right - box.left}px; height: ${box.bottom - box.top}px`;
  });
  canvas.addEventListener("pointerup", (event) => {
    const box = dragged(event);
    stop();
    if (!box) return;
    plot.chooseRows?.(box.top / frame.height, box.bottom / frame.height);
    if (box.wide) view.zoom(frame.time(box.left), frame.time(box.right));
    else view.changed();
  });
  canvas.addEventListener("pointercancel", stop);
  canvas.addEventListener("pointerleave", () => {
    tell([]);
    plot.leave?.();
  });
  canvas.addEventListener("click", describe); // a finger cannot hover
  canvas.addEventListener("dblclick", () => view.reset());
  canvas.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    view.scale(event.deltaY > 0 ? 1.25 : 0.8, frame.time(locate(event).x));
  }, { passive: false });
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (plot.key?.(event) || zoomByKey(view, event)) event.preventDefault();
  });
  return { element: el("div", { class: "plot" }, canvas, brush), draw };
}

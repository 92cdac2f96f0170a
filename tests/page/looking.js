// SPDX-License-Identifier: GPL-2.0-or-later
// Reads a page as a person would see it.
import assert from "node:assert/strict";

export async function text(page, selector) {
  return (await page.locator(selector).first().innerText()).replace(/\s+/g, " ");
}

export async function reads(page, selector, pattern) {
  assert.match(await text(page, selector), pattern);
}

/** The pixels of a canvas that have a colour of the theme: their share, and their box in shares. */
export function painted(page, selector, name) {
  return page.locator(selector).first().evaluate((canvas, name) => {
    const colour = getComputedStyle(canvas).getPropertyValue(`--${name}`).trim();
    const wanted = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
    const { width, height } = canvas;
    const copy = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
    copy.drawImage(canvas, 0, 0);
    const { data } = copy.getImageData(0, 0, width, height);
    const found = { share: 0, left: 1, right: 0, top: 1, bottom: 0 };
    for (let i = 0; i < data.length; i += 4) {
      if (data[i + 3] < 255 || Math.abs(data[i] - wanted[0]) + Math.abs(data[i + 1] - wanted[1]) + Math.abs(data[i + 2] - wanted[2]) > 6) continue;
      const [x, y] = [((i / 4) % width) / width, i / 4 / width / height];
      found.share += 1 / width / height;
      [found.left, found.right] = [Math.min(found.left, x), Math.max(found.right, x)];
      [found.top, found.bottom] = [Math.min(found.top, y), Math.max(found.bottom, y)];
    }
    return found;
  }, name);
}

export function between(value, low, high) {
  assert.ok(value >= low && value <= high, `${value} is not between ${low} and ${high}`);
}

/** A point of an element, by shares of its width and height. */
export async function spot(page, selector, x, y) {
  const element = page.locator(selector).first();
  await element.evaluate((node) => {
    node.scrollIntoView({ block: "center" });
    return new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  });
  const box = await element.boundingBox();
  return [box.x + x * box.width, box.y + y * box.height];
}

export async function drag(page, selector, from, to) {
  await page.mouse.move(...await spot(page, selector, ...from));
  await page.mouse.down();
  await page.mouse.move(...await spot(page, selector, ...to));
  await page.mouse.up();
}

/** The colours of the theme as Chromium paints them for a kind of vision, in CIELAB. */
export async function seenColours(page, names, vision) {
  await page.evaluate((names) => {
    const strip = document.body.appendChild(document.createElement("div"));
    strip.id = "colours";
    strip.style.cssText = "position: fixed; top: 0; left: 0; z-index: 9; display: flex";
    for (const name of names)
      strip.appendChild(document.createElement("div")).style.cssText = `width: 4px; height: 4px; background: var(--${name})`;
  }, names);
  const session = await page.context().newCDPSession(page);
  await session.send("Emulation.setEmulatedVisionDeficiency", { type: vision });
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 4 * names.length, height: 4 } });
  await session.detach();
  const pixels = await page.evaluate(async ([bytes, count]) => {
    document.getElementById("colours").remove();
    const pen = new OffscreenCanvas(4 * count, 4).getContext("2d", { willReadFrequently: true });
    pen.drawImage(await createImageBitmap(new Blob([new Uint8Array(bytes)])), 0, 0);
    return Array.from({ length: count }, (_, i) => [...pen.getImageData(4 * i + 2, 2, 1, 1).data.slice(0, 3)]);
  }, [[...picture], names.length]);

  return pixels.map((pixel) => {
    const linear = pixel.map((value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4));
    const [x, y, z] = [[0.434, 0.376, 0.19], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]]
      .map((row) => Math.cbrt(row.reduce((sum, weight, i) => sum + weight * linear[i], 0)));
    return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
  });
}

// SPDX-License-Identifier: GPL-2.0-or-later
// Opens pages in headless Chromium: $CHROMIUM, or the one on the PATH.
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { load } from "./packages.js";

const { chromium } = load("playwright-core");

export const LAPTOP = { width: 1280, height: 800 };
export const PHONE = { width: 390, height: 844 };

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server"],
  });
}

/** `faults` gathers every message, error, dialogue and request other than that for the page. */
export async function open(browser, path, options = {}) {
  const page = await browser.newPage({ viewport: LAPTOP, ...options });
  const url = pathToFileURL(path).href;
  const faults = [];
  page.on("console", (message) => faults.push(`console: ${message.text()}`));
  page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
  page.on("dialog", (dialog) => faults.push(`dialogue: ${dialog.message()}`) && dialog.dismiss());
  page.on("request", (request) => request.url() === url || faults.push(`request: ${request.url()}`));
  await page.goto(url);
  if (faults.length > 0) throw new Error(faults.join("\n"));
  const drawnMs = await page.evaluate(() => new Promise((resolve) =>
    new PerformanceObserver((marks) => resolve(marks.getEntries()[0].startTime)).observe({ type: "mark", buffered: true })));
  return { page, faults, drawnMs };
}

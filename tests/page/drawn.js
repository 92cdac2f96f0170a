// SPDX-License-Identifier: GPL-2.0-or-later
// node drawn.js PAGE COUNT: for each of COUNT new tabs, prints the seconds from the start of
// navigation until the frame with every view in it has been painted, and the CPU seconds that
// the tab's process has used by then, which a busy machine changes less.
import { launch, open } from "./browser.js";

const [path, count] = process.argv.slice(2);
const browser = await launch();
for (let i = 0; i < Number(count); i++) {
  const { page, drawnMs } = await open(browser, path);
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable");
  const { metrics } = await session.send("Performance.getMetrics");
  console.log(drawnMs / 1000, metrics.find(({ name }) => name === "ProcessTime").value);
  await page.close();
}
await browser.close();

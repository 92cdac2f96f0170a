// SPDX-License-Identifier: GPL-2.0-or-later
// node drawn.js PAGE COUNT: for each of COUNT new tabs, prints the seconds from the start of
// navigation until the frame with every view in it has been painted.
import { launch, open } from "./browser.js";

const [path, count] = process.argv.slice(2);
const browser = await launch();
for (let i = 0; i < Number(count); i++) {
  const { page, drawnMs } = await open(browser, path);
  console.log(drawnMs / 1000);
  await page.close();
}
await browser.close();

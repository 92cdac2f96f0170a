// SPDX-License-Identifier: GPL-2.0-or-later
// node tests/page/screenshots.js PAGE.html...: writes PAGE-{laptop,phone}-{light,dark}.png, to look at.
import { LAPTOP, PHONE, launch, open } from "./browser.js";

const browser = await launch();
for (const path of process.argv.slice(2)) {
  for (const [size, viewport] of Object.entries({ laptop: LAPTOP, phone: PHONE })) {
    for (const colorScheme of ["light", "dark"]) {
      const { page } = await open(browser, path, { viewport, colorScheme });
      await page.screenshot({ path: path.replace(/\.html$/, `-${size}-${colorScheme}.png`), fullPage: true });
      await page.close();
    }
  }
}
await browser.close();

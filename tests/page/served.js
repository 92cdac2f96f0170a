// SPDX-License-Identifier: GPL-2.0-or-later
// node served.js PAGES USER PASSWORD JOB NAME: walks the server's pages. The job is the user's, of NEMO, in account s17sub.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { LAPTOP, launch } from "./browser.js";

const [pages, username, password, job, name] = process.argv.slice(2);
const browser = await launch();
const page = await browser.newPage({ viewport: LAPTOP, httpCredentials: { username, password } });
const faults = [];
page.on("console", (message) => faults.push(`console: ${message.text()}`));
page.on("pageerror", (error) => faults.push(`error: ${error.stack}`));
page.on("dialog", (dialog) => faults.push(`dialogue: ${dialog.message()}`) && dialog.dismiss());
page.on("request", (request) => request.url().startsWith(pages) || faults.push(`request: ${request.url()}`));

const text = () => page.locator("body").innerText();

/** Presses Tab until it reaches the element, and then Enter. */
async function follow(locator) {
  await locator.evaluate((element) => element.closest("tr, li, form, nav").querySelector("a, input:not([type=hidden]), select").focus());
  for (let presses = 0; !(await locator.evaluate((element) => element === document.activeElement)); presses++) {
    assert.ok(presses < 12, "the Tab key does not get there");
    await page.keyboard.press("Tab");
  }
  await Promise.all([page.waitForEvent("load"), page.keyboard.press("Enter")]);
}

async function download(form) {
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: form, exact: true }).press("Enter")]);
  return readFileSync(await file.path(), "utf8");
}

try {
  await page.goto(pages);
  assert.match(await page.title(), new RegExp(`^Jobs of user ${username} `));
  assert.ok((await text()).includes(name));

  await follow(page.getByRole("link", { name: "Report" }));
  await follow(page.locator("table", { hasText: "Top motifs" }).getByRole("link").first());
  assert.match(page.url(), /by=motif:application/);
  await follow(page.locator(".totalled tr", { hasText: "NEMO" }).first().getByRole("link").first());
  assert.match(await page.title(), /^Usage of NEMO /);
  assert.match(await download("CSV"), /^account,s17sub,/m);
  await follow(page.getByRole("row").filter({ hasText: "s17sub" }).first().getByRole("link").nth(1));
  assert.match(page.url(), /sort=waste.*account=s17sub.*application=NEMO/);
  assert.deepEqual(JSON.parse(await download("JSON")).jobs.map(({ id }) => id), [job]);
  await follow(page.getByRole("link", { name: job, exact: true }));
  await page.getByText("Most waited for").first().waitFor();
  assert.match(await text(), /rank 2 on n[12][^]*imbalanced\.c:\d+/);
  assert.match(await download("CSV"), new RegExp(`^${job}\\.0,`, "m"));

  await page.goBack();
  await page.getByRole("button", { name: "Core-hours" }).press("Enter");
  assert.equal(await page.locator("th[aria-sort=descending]").innerText(), "Core-hours");
  await page.getByLabel("Finding").selectOption("timed_out");
  await page.getByLabel("Or user").fill(`"><b id=injected>`);
  await follow(page.getByRole("button", { name: "Show" }));
  assert.match(await text(), /No jobs\. Change the fields above/);
  assert.equal(await page.getByLabel("Or user").inputValue(), `"><b id=injected>`);
  assert.equal(await page.getByLabel("Finding").inputValue(), "timed_out");
  assert.equal(await page.locator("#injected").count(), 0);
  assert.deepEqual(faults, []);

  await page.goto(`${pages}jobs?start=<b>soon`);
  assert.match(await text(), /'<b>soon' is not a time[^]*change what you asked for/);
} finally {
  await browser.close();
}

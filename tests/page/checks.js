// SPDX-License-Identifier: GPL-2.0-or-later
// node checks.js CHECK PAGE [ARGUMENT]: looks at a page that a bats test has written.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { PHONE, launch, open } from "./browser.js";
import { between, drag, painted, reads, seenColours, spot, text } from "./looking.js";

const VIEWS = ["verdict", "timeline", "map", "slices", "ranks", "places", "groups", "calls", "rank", "events", "tree", "sunburst"];
const PALETTES = [
  ["lost", "unresolved", "communication", "productive", "paused", "startup"],
  ["lost", "productive", "waiting"],
  ["collective", "point", "other", "kernel", "region", "fence"],
];
const LEAST_COLOUR_DIFFERENCE = 15; // in CIELAB, where about 2 can just be seen

async function coloursDiffer(page) {
  const names = [...new Set(PALETTES.flat())];
  const alike = [];
  for (const vision of ["protanopia", "deuteranopia", "tritanopia"]) {
    const colours = await seenColours(page, names, vision);
    for (const [a, b] of PALETTES.flatMap((palette) => palette.flatMap((a, i) => palette.slice(0, i).map((b) => [a, b])))) {
      const difference = Math.hypot(...colours[names.indexOf(a)].map((value, i) => value - colours[names.indexOf(b)][i]));
      if (difference < LEAST_COLOUR_DIFFERENCE) alike.push(`${vision}: ${a} and ${b} differ by ${difference}`);
    }
  }
  assert.deepEqual(alike, []);
}

async function fitsItsWidth(page) {
  await page.waitForFunction(() => [...document.querySelectorAll("canvas")].every((canvas) => canvas.width === canvas.clientWidth));
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth), 0);
}

const checks = {
  async views(page) {
    assert.deepEqual(await page.locator("section").evaluateAll((all) => all.map(({ id }) => id)), VIEWS);
    await reads(page, "#verdict", /Imbalanced\..*Lost 12\.\d+ s.*rank 2 on n2.*solve/);
    await reads(page, "#timeline", /lost ?12\.\d s.*load balance ?8\d%.*Power/);
    await reads(page, "#slices", /Each begins with step on rank 2\..*iteration 20 Worst: iteration (1[1-9]|20) 1\.2\d s/);
    await reads(page, "#groups", /3 ranks 0–1, 3 7\d\.\d% working like rank [013].* 1 rank 2 8\d\.\d% working like rank 2 on n2/);
    await reads(page, "#calls tbody", /^solve kernel 20 3\.7\d s 74\.\d s.* MPI_Allreduce collective 20/);
    await reads(page, "#tree tbody", /^step 20 100 s solve 80 83\.\d s MPI_Allreduce 20 16\.\d s/);
    assert.equal(await page.locator("#sunburst path[role=button]").count(), 3);
    for (const view of VIEWS) {
      assert.ok(await page.locator(`#${view} .help`).isHidden());
      await page.locator(`#${view} .ask`).press("Enter");
      assert.ok((await text(page, `#${view} .help:visible`)).length > 80);
    }

    const plotsDraw = async () => {
      const held = await painted(page, "#map canvas", "lost");
      between(held.left, 0.52, 0.64); // the last ten iterations
      between(held.top, 0.4, 0.5); // the third of four rows
      between(held.bottom, 0.55, 0.65);
      between((await painted(page, "#timeline canvas", "lost")).share, 0.04, 0.12);
      between((await painted(page, "#pop canvas", "kernel")).share, 0.002, 0.05);
      for (const type of ["region", "kernel", "collective"]) between((await painted(page, "#events canvas", type)).share, 0.003, 0.1);
    };
    const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
    const light = await background();
    await plotsDraw();
    await fitsItsWidth(page);
    await page.setViewportSize(PHONE);
    await fitsItsWidth(page);
    await coloursDiffer(page);
    await page.locator("#theme").press("Enter");
    assert.notEqual(await background(), light);
    await plotsDraw();
    await coloursDiffer(page);
    await page.evaluate(() => addEventListener("beforeprint", () => (window.printed = document.documentElement.dataset.theme)));
    await page.pdf();
    assert.deepEqual(await page.evaluate(() => [window.printed, document.documentElement.dataset.theme]), ["light", "dark"]);
  },

  async zoom(page) {
    await reads(page, "#shown", /^Whole step 0–100 s$/);
    await page.locator(".bars button").nth(14).click();
    await reads(page, "#shown", /^iteration 15 70\.00–75\.00 s$/);
    await reads(page, "#ranks li", /^rank 2 on n2 1\.2\d s/);
    await reads(page, "#places li", /^solve 1\.2\d s 100\.0%/);
    await reads(page, "#timeline .legend", /^lost ?1\.2\d s · 2[45]/);
    await reads(page, "#tree tbody", /^step 1 5\.00 s solve 4 4\.80 s MPI_Allreduce 1 200 ms/);
    between((await painted(page, "#map canvas", "lost")).left, 0.7, 0.8);
    between((await painted(page, "#events canvas", "collective")).left, 0.95, 0.97);
    await reads(page, "#pop", /figures are for the whole step/);
    await reads(page, "#calls", /For the whole step/);
    await page.keyboard.press("ArrowRight");
    await reads(page, "#shown", /^iteration 16 /);
    await page.keyboard.press("Home");
    assert.ok((await painted(page, "#map canvas", "lost")).share === 0);
    await page.keyboard.press("Escape");
    await reads(page, "#shown", /^Whole step/);

    await drag(page, "#timeline canvas", [0.525, 0.5], [0.76, 0.5]);
    await reads(page, "#shown", /^Zoomed (49|50)\.\d–7[45]\.\d s$/);
    const [bar, plot] = await Promise.all([page.locator(".bars button").nth(12), page.locator("#map canvas")].map((part) => part.boundingBox()));
    between((bar.x - plot.x - 52) / (plot.width - 56), 0.38, 0.43); // 60 s, in a view from 50 to 75
    await page.locator("#calls .ask").press("0");
    await reads(page, "#shown", /^Whole step/);
    await drag(page, "#map canvas", [0.3, 0.37], [0.6, 0.55]);
    await reads(page, "#map .note", /^Showing ranks 1–2 /);
    await page.getByLabel("Show all").click();
    for (const [key, shown] of [["+", /25\.0–75\.0 s/], ["ArrowRight", /37\.5–87\.5 s/], ["-", /Whole/], ["+", /Zoomed/], ["0", /Whole/]]) {
      await page.locator("#events canvas").press(key);
      await reads(page, "#shown", shown);
    }
    await page.getByLabel("Slices", { exact: true }).first().selectOption("equal");
    await reads(page, "#slices .ends", /slice 1 slice 20/);

    await page.mouse.move(...await spot(page, "#events canvas", 0.055, 0.45));
    await reads(page, ".tooltip", /^solve \d+ ms, from .* in step$/);
    await page.locator("#sunburst path[role=button]").first().press("Enter");
    await reads(page, ".hub", /↩ step 100 s/);
    await reads(page, "#sunburst .largest", /^solve 83\.\d% MPI_Allreduce 16\.\d%$/);
    await page.keyboard.press("Enter");
    await reads(page, ".hub", /^rank 2 /);
    await page.locator("button.fold").press("Enter");
    assert.equal(await page.locator("#tree tbody tr").count(), 1);

    await page.getByLabel("Rank", { exact: true }).selectOption("0 on n1");
    await reads(page, "#tree tbody", /solve 80 7[01]\.\d s/);
    await page.getByRole("checkbox", { name: "kernel" }).press("Space");
    assert.equal((await painted(page, "#events canvas", "kernel")).share, 0);
    assert.ok((await painted(page, "#events canvas", "collective")).share > 0);
    await page.getByRole("checkbox", { name: "region" }).press("Space");
    await reads(page, "#sunburst", /A whole turn is the 2\d\.\d% of its time/);
    await page.keyboard.press("Space");
    await page.getByLabel("Depth", { exact: true }).selectOption("1");
    assert.equal((await painted(page, "#events canvas", "collective")).share, 0);
    await page.locator("#calls").getByRole("button", { name: "Name" }).press("Enter");
    await reads(page, "#calls tbody", /^MPI_Allreduce/);
  },

  async many(page) {
    await reads(page, "#map .note", /^4,100 ranks, 5 to a row/);
    await reads(page, "#groups", /4,099 ranks 0–3000, 3002–4099 .* 1 rank 3001 /);
    await reads(page, "#slices", /back to work after a wait\..*iteration 20/);
    await reads(page, "#rank .lacking", /--workviz=trace/);
    const held = await painted(page, "#map canvas", "lost");
    between(held.top, 0.68, 0.7);
    between(held.bottom, 0.69, 0.71);

    await drag(page, "#map canvas", [0.6, 0.6], [0.9, 0.8]);
    await reads(page, "#map .note", /^Showing ranks 2[56]\d\d–3[45]\d\d on n2\d to n2\d/);
    await reads(page, "#shown", /^Zoomed/);
    await page.locator("#map canvas").press("0");
    await page.locator("#map canvas").press("Shift+ArrowUp");
    await reads(page, "#map .note", /^Showing ranks 1025–3074/);
    await page.locator("#ranks").getByRole("button", { name: "rank 3001" }).click();
    await page.mouse.move(...await spot(page, "#map canvas", 0.564, 0.495));
    await reads(page, ".tooltip", /^ranks 3000–3004 on n24 .* waited for: 100%/);
  },

  async lacking(page, name) {
    const choose = (index) => page.getByLabel("Step", { exact: true }).selectOption({ index });
    const shows = async (views) => {
      for (const view of views) assert.ok((await text(page, `#${view}`)).includes(name), view);
      assert.equal(await page.locator("img, body > script").count(), 2);
    };
    await shows(["verdict", "places", "calls", "tree"]);
    await reads(page, "#rank", /the last 9 were dropped\. The page holds the [\d,]+ longest of its 100,040 events/);
    await reads(page, "#tree tbody", /100,000 83\.\d s/);
    await reads(page, "#power .lacking", /RAPL/);
    await page.setViewportSize(PHONE);
    await fitsItsWidth(page);

    await choose(1);
    await reads(page, "#verdict", /Much of the time all ranks wait in MPI/);
    await reads(page, "#rank .lacking", /srun --workviz=trace/);
    await choose(2);
    await reads(page, "#verdict", /Partial, so lost time is unknown: 1 of 2 nodes reported/);
    for (const view of ["timeline", "map", "slices", "ranks", "places", "groups", "calls"])
      await reads(page, `#${view} .lacking`, /a part from every node/);
    await choose(3);
    await shows(["verdict", "ranks", "places", "calls"]);
    await reads(page, "#verdict", /stuck in MPI.*hidden\\u202e\\u009b\\u2028/);
    await reads(page, "#ranks", /all were stuck in MPI/);
    await reads(page, "#verdict", /Most waited for, tied rank 0, rank 1 each about/);
    await reads(page, "#hot", /planted \(a\.c:7\) 6\.00 s/);
    await reads(page, "main > .lacking", /lacks the map of ranks.*workviz show JOBID/);
    assert.doesNotMatch(await text(page, "body"), /[\u202e\u009b\u2028]/);
    for (const view of ["map", "groups"]) await reads(page, `#${view} .lacking`, /A summary does not hold this\. Run with srun --workviz/);
    between((await painted(page, "#power canvas", "region")).share, 0.003, 0.05);
    between((await painted(page, "#timeline canvas", "lost")).share, 0.04, 0.12);
    await choose(4);
    await shows(["calls", "tree", "sunburst"]);
    await reads(page, "#slices .lacking", /--subset/);
    await reads(page, "#power .lacking", /Caliper traces hold no power/);
  },

  async stalled(page) {
    await reads(page, "#verdict", /Badly imbalanced\..*tied rank 0, rank 3 each about 50%.*Comm::exchange/);
    between((await painted(page, "#map canvas", "lost")).share, 0.11, 0.15);
    await page.locator(".bars button").nth(3).click();
    await reads(page, "#places li", /^Comm::exchange 4\.00 s/);
    await page.locator("#groups .link").first().click();
    await reads(page, "#tree tbody", /^Comm::exchange \d 4\.00 s MPI_(Wait|Send) \d+ 4\.00 s/);
  },

  // The page of a real program on the sandbox, from its folder or else from the database.
  async ledger(page) {
    await reads(page, "#job", /Wasteful: \d+% of its \d+ core-seconds.*Job \d+ \(planted\): completed.*idle ?\d+%.*unused ?\d+%.*Give srun more tasks/);
    const columns = await page.locator("#job .column").evaluateAll((all) => all.map((column) => column.ariaLabel));
    assert.match(columns[1], /unused (9\d|100)%/);
    assert.ok(columns.slice(0, 60).some((label) => label.includes(" io ")));
    assert.match(columns[76], /idle 2[45]%, unused 75%$/);
    await reads(page, "#use .nodes", /^n1 ?0\.\d CPUs busy$/);
    await page.setViewportSize(PHONE);
    await fitsItsWidth(page);
  },

  async cluster(page, source) {
    await reads(page, "#verdict", /Lost .* node-hours.*Energy: .*simulated/);
    assert.ok((await painted(page, "#power canvas", "region")).share > 0);
    assert.ok((await painted(page, "#timeline canvas", "productive")).share > 0);
    await reads(page, "#calls", /MPI_(Send|Wait|Allreduce)/);
    assert.equal(await page.locator(".lacking").count(), source === "folder" ? 0 : 4);
  },

  // A usage report: it sorts, and prints whole.
  async report(page) {
    const table = page.locator(".totalled table").first();
    const column = async (index) => table.locator(`tbody td:nth-child(${index})`).allInnerTexts();
    await table.getByRole("button", { name: "Node-hours" }).press("Enter");
    await table.getByRole("button", { name: "Node-hours" }).press("Enter");
    const hours = (await column(5)).slice(1).map((text) => Number(text.replaceAll(",", "")));
    assert.deepEqual(hours, hours.toSorted((a, b) => a - b));
    assert.ok(hours[0] < 1000 && hours.at(-1) > 1e6);
    assert.equal((await column(1))[0], "Overall");

    // Most draw 400 W and one 19,000, so the first box is near the middle unless that one has squashed the rest.
    between(await page.getByAltText("Node power by user").evaluate((image) => {
      const pen = new OffscreenCanvas(800, 400).getContext("2d");
      pen.drawImage(image, 0, 0, 800, 400);
      const { data } = pen.getImageData(0, 0, 800, 400);
      return data.reduce((left, red, i) => (i % 4 === 0 && data[i + 2] - red > 80 ? Math.min(left, (i / 4) % 800) : left), 800) / 800;
    }), 0.3, 0.7);

    const numbers = await page.locator("td.number").allInnerTexts();
    // A chart has no text, so it is only shown to fit on a sheet with its heading.
    const headings = await page.locator(":is(h2, h3):not(:has(+ img))").allInnerTexts();
    await page.emulateMedia({ media: "print" });
    assert.ok(await page.evaluate(() => [...document.images].every(({ height }) => height < 850)));
    const count = (list, item) => list.filter((other) => other === item).length;
    for (const format of ["A4", "Letter"]) {
      const sheets = execFileSync("pdftotext", ["-layout", "-", "-"], { input: await page.pdf({ format }), encoding: "utf8" }).trim().split("\f");
      const words = sheets.join(" ").split(/\s+/);
      const wanted = numbers.flatMap((text) => text.split(" "));
      assert.deepEqual([...new Set(wanted)].filter((number) => count(words, number) < count(wanted, number)), []);
      assert.match(sheets[0], /Where the allocated time went[^]*What changed[^]*largest savings[^]*left out/);
      assert.match(sheets[1], /^\s*Waits in the queue/);
      for (const sheet of sheets) {
        assert.ok(!headings.includes(sheet.trim().split("\n").at(-1).trim()), "a heading is stranded");
        assert.doesNotMatch(sheet, /^\s*user\d+ /, "a table goes on without its head");
      }
    }
  },
};

const [check, path, argument] = process.argv.slice(2);
const browser = await launch();
try {
  const { page, faults } = await open(browser, path);
  await checks[check](page, argument);
  assert.deepEqual(faults, []);
} finally {
  await browser.close();
}

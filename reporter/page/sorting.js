// SPDX-License-Identifier: GPL-2.0-or-later
// For the report's page: choosing a heading sorts its table. The overall row stays first, and unknown figures go last.

/** @param {HTMLTableElement} table @param {HTMLTableCellElement} heading */
function sortBy(table, heading) {
  const numeric = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const falling = before ? before === "ascending" : numeric;
  for (const cell of table.rows[0].cells) cell.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");

  const collator = new Intl.Collator("en", { numeric: true });
  const all = [...table.tBodies[0].rows].slice(table.closest(".totalled") ? 1 : 0).map((row) => {
    const text = row.cells[heading.cellIndex].textContent ?? "";
    return { row, text, value: numeric ? parseFloat(text.replaceAll(",", "")) : 0 };
  });
  const known = all.filter(({ value }) => !isNaN(value))
    .sort((a, b) => (falling ? -1 : 1) * (numeric ? a.value - b.value : collator.compare(a.text, b.text)));
  for (const { row } of [...known, ...all.filter(({ value }) => isNaN(value))]) table.tBodies[0].append(row);
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.closest(".overview") ? [] : table.rows[0].cells) {
    // Chromium leaves a real button out of a head that it repeats in print.
    const button = Object.assign(document.createElement("span"), { role: "button", tabIndex: 0 });
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    button.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      sortBy(table, heading);
    });
    heading.append(button);
  }
}
performance.mark("drawn");

export {};

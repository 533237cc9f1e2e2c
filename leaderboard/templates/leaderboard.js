// The pages are complete without this script. It adds sorting, filtering and chart menus.
"use strict";

const entryRows = (group) => [...group.querySelectorAll("tr:not(.track)")];

function sortKey(cell) {
  const { value } = cell.dataset;
  if (value === undefined) return cell.textContent.trim();
  return value === "" ? null : Number(value);
}

function sortBy(table, heading) {
  const flipped = { ascending: "descending", descending: "ascending" };
  const order = flipped[heading.getAttribute("aria-sort")] ?? heading.dataset.sort;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", order);
  const sign = order === "ascending" ? 1 : -1;
  const compare = (one, other) => {
    const [a, b] = [one, other].map((row) => sortKey(row.cells[heading.cellIndex]));
    if (a === null || b === null) return (a === null) - (b === null);
    return sign * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  };
  for (const group of table.tBodies) group.append(...entryRows(group).sort(compare));
}

function makeSortable(table) {
  for (const heading of table.querySelectorAll("th[data-sort]")) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(table, heading));
    heading.append(button);
  }
}

function makeFilterable(table, filters) {
  const [search, track, status] = filters.children;
  const apply = () => {
    const words = search.value.toLowerCase().split(/\s+/);
    let shown = 0;
    let total = 0;
    // Chance and the controls stay, since every figure is read against them.
    for (const group of table.querySelectorAll("tbody:not([data-track=control])")) {
      const inTrack = ["", group.dataset.track].includes(track.value);
      const rows = entryRows(group);
      for (const row of rows) {
        const text = row.querySelector(".entry").textContent.toLowerCase();
        row.hidden = !(inTrack && words.every((word) => text.includes(word)));
        shown += !row.hidden;
      }
      total += rows.length;
      group.hidden = rows.every((row) => row.hidden);
    }
    status.value = shown === total ? "" : `${shown} of ${total} entries`;
  };
  filters.addEventListener("input", apply);
  filters.addEventListener("change", apply);
  // Going back to the page restores the fields after this script has run.
  window.addEventListener("pageshow", apply);
  filters.hidden = false;
}

function addMenu(figure) {
  const options = [...figure.querySelectorAll(".option")];
  if (options.length < 2) return;
  const menu = document.createElement("select");
  menu.setAttribute("aria-label", figure.querySelector("h3").textContent);
  menu.append(...options.map((option) => new Option(option.dataset.name)));
  const show = () => options.forEach((option, i) => (option.hidden = i !== menu.selectedIndex));
  menu.addEventListener("change", show);
  options[0].before(menu);
  show();
}

function addCopyButton(command) {
  if (!navigator.clipboard) return;
  const button = command.querySelector("button");
  button.hidden = false;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(command.querySelector("code").textContent);
    button.textContent = "Copied";
  });
}

for (const board of document.querySelectorAll(".board")) {
  const table = board.querySelector(".results");
  makeSortable(table);
  makeFilterable(table, board.querySelector(".filters"));
}
document.querySelectorAll(".choice").forEach(addMenu);
document.querySelectorAll(".command").forEach(addCopyButton);

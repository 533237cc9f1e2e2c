// The pages are complete without this script. It adds sorting, filtering and chart menus, and
// keeps all of them in the address, from which alone the page is drawn.
"use strict";

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const view = () => new URLSearchParams(location.search);
const painters = [];

function paint() {
  const state = view();
  for (const painter of painters) painter(state);
}

function change(values) {
  const state = view();
  for (const [name, value] of Object.entries(values)) {
    if (value) state.set(name, value);
    else state.delete(name);
  }
  const address = new URL(location.href);
  address.search = state;
  history.replaceState(null, "", address);
  paint();
}

// Shows the address's value in a field, or the page's own where a menu lacks it.
function bind(field) {
  const initial = field.value;
  const store = () => change({ [field.name]: field.value });
  field.addEventListener(field.options ? "change" : "input", store);
  painters.push((state) => {
    const value = state.get(field.name) ?? initial;
    const isOffered = !field.options || [...field.options].some((each) => each.value === value);
    if (field.value !== value) field.value = isOffered ? value : initial;
  });
}

function addFilters(filters) {
  const [search, track, status] = filters.children;
  [search, track].forEach(bind);
  filters.hidden = false;
  painters.push(() => {
    // In the matrix, a cell holds its best entry of each track, the best of all first.
    for (const cell of all(".suite td")) {
      const shown = all("a", cell).find((a) => !track.value || a.dataset.track === track.value);
      for (const link of cell.children) link.hidden = link !== shown;
    }
    const words = search.value.toLowerCase().split(/\s+/);
    // Chance and the controls stay, since every figure is read against them.
    const rows = all("tbody:not([data-track=control]) tr[data-search]");
    for (const row of rows) {
      const text = row.dataset.search.toLowerCase();
      const tracks = [row, ...all("[data-track]", row)].map((each) => each.dataset.track);
      const inTrack = !track.value || tracks.includes(track.value);
      row.hidden = !(inTrack && words.every((word) => text.includes(word)));
    }
    for (const group of new Set(rows.map((row) => row.parentNode))) {
      group.hidden = !group.querySelector("tr[data-search]:not([hidden])");
    }
    const count = rows.filter((row) => !row.hidden).length;
    status.value = count === rows.length ? "" : `${count} of ${rows.length} rows`;
  });
}

function sortKey(cell) {
  if (cell.matches(".entry")) return cell.textContent.trim();
  const holder = cell.querySelector("[data-value]:not([hidden])") ?? cell;
  return "value" in holder.dataset ? Number(holder.dataset.value) : null;
}

function addSorting(table) {
  const headings = all("th[data-sort]", table);
  const groups = [...table.tBodies].map((group) => [group, all("tr:not(.band)", group)]);
  for (const heading of headings) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => {
      const flipped = { ascending: "descending", descending: "ascending" }[heading.ariaSort];
      change({ sort: heading.dataset.sort, order: flipped ?? heading.dataset.first ?? "descending" });
    });
    heading.append(button);
  }
  painters.push((state) => {
    const chosen = headings.find((heading) => heading.dataset.sort === state.get("sort"));
    const order = state.get("order") === "ascending" ? "ascending" : "descending";
    for (const heading of headings) heading.ariaSort = heading === chosen ? order : null;
    if (!chosen) return;
    const compare = ([a], [b]) => {
      if (a === null || b === null) return (a === null) - (b === null);
      const ahead = typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b;
      return order === "ascending" ? ahead : -ahead;
    };
    for (const [group, rows] of groups) {
      const keyed = rows.map((row) => [sortKey(row.cells[chosen.cellIndex]), row]);
      group.append(...keyed.sort(compare).map(([, row]) => row));
    }
  });
}

function addMenu(figure) {
  const options = all(".option", figure);
  if (options.length < 2) return;
  const menu = Object.assign(document.createElement("select"), { name: figure.dataset.menu });
  menu.autocomplete = "off";
  menu.ariaLabel = figure.querySelector("h3").textContent;
  menu.append(...options.map(({ dataset }) => new Option(dataset.name, dataset.id)));
  options[0].before(menu);
  bind(menu);
  painters.push(() => options.forEach((option) => (option.hidden = option.dataset.id !== menu.value)));
}

// A table's view travels with the links to its entries, and comes home with their link back.
function carryView(links) {
  const plain = links.map((link) => link.getAttribute("href"));
  painters.push(() => links.forEach((link, i) => link.setAttribute("href", plain[i] + location.search)));
}

// A table that fits scrolls with the page. One that does not gets a frame, in which its headings
// and names stay put, and whatever takes the focus is scrolled clear of them.
function pinHeadings(frame) {
  const table = frame.querySelector("table");
  const [across, down] = ["columns →", "rows ↓"].map((more) => {
    const textContent = `Scroll the table for more ${more}`;
    return Object.assign(document.createElement("p"), { className: "hint", textContent, hidden: true });
  });
  frame.before(across);
  frame.after(down);
  const observer = new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const fits = frame.classList.toggle("fits", table.offsetWidth <= frame.clientWidth);
      across.hidden = fits;
      down.hidden = fits || table.offsetHeight <= frame.clientHeight + 1;
      frame.style.setProperty("--names", `${table.querySelector(".entry").offsetWidth}px`);
    }),
  );
  [frame, table].forEach((each) => observer.observe(each));
  frame.addEventListener("focusin", ({ target }) => {
    const isPinned = target === frame || target.closest(".entry");
    if (!isPinned && target.matches(":focus-visible")) {
      target.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  });
}

function addCopyButton(command) {
  if (!navigator.clipboard) return;
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", () => {
    const say = (text) => () => (button.textContent = text);
    navigator.clipboard
      .writeText(command.querySelector("code").textContent)
      .then(say("Copied"), say("Select it to copy"));
  });
  command.append(button);
}

all(".filters").forEach(addFilters);
all("table.results").forEach(addSorting);
all("[data-menu]").forEach(addMenu);
all(".scroll[role]").forEach(pinHeadings);
all(".command").forEach(addCopyButton);
carryView(all('main[id^="board-"] a[href^="../entries/"], a.back'));
all(".tabs [aria-current]").forEach((tab) => (tab.parentNode.scrollLeft = tab.offsetLeft - 60));
document.addEventListener("DOMContentLoaded", paint);
window.addEventListener("pageshow", paint);

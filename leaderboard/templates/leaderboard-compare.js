// The paired difference between any two entries. There are too many pairs to work out when the site
// is built, so the two statistics of harness/scoring/paired.py are repeated here, and a test holds
// them equal.
"use strict";

const outcomes = JSON.parse(document.getElementById("outcomes").textContent);
const Z95 = 1.959963984540054;
const SIGNIFICANCE = 0.05;
const sum = (values) => values.reduce((total, value) => total + value, 0);

function signFlipP(leads) {
  const sizes = leads.map(Math.abs).filter(Boolean);
  const smallerSide = (sum(sizes) - Math.abs(sum(leads))) / 2;
  // chances[i] is the chance that one side's leads add up to i.
  const chances = new Float64Array(smallerSide + 1);
  chances[0] = 1;
  for (const size of sizes) {
    for (let i = smallerSide; i >= 0; i--) {
      chances[i] = (chances[i] + (i >= size ? chances[i - size] : 0)) / 2;
    }
  }
  return Math.min(1, 2 * sum(chances));
}

function differenceInterval(families) {
  const typical = sum(families.map(({ size }) => size)) / families.length;
  const added = [typical, -typical, 0, 0].map((lead) => ({ lead, size: typical, weight: 0.5 }));
  const total = (term) => sum([...families, ...added].map((each) => (each.weight ?? 1) * term(each)));
  const n = total(({ size }) => size);
  const centre = total(({ lead }) => lead) / n;
  const reach = (Z95 * Math.sqrt(total(({ lead, size }) => (lead - centre * size) ** 2))) / n;
  return [Math.max(-1, centre - reach), Math.min(1, centre + reach)];
}

function difference(name, items) {
  const byFamily = new Map();
  for (const { family, a, b } of items) {
    const { lead, size } = byFamily.get(family) ?? { lead: 0, size: 0 };
    byFamily.set(family, { lead: lead + a - b, size: size + 1 });
  }
  const families = [...byFamily.values()];
  const count = (test) => items.filter(test).length;
  const [onlyA, onlyB, n] = [count(({ a, b }) => a > b), count(({ a, b }) => a < b), items.length];
  return {
    name, n, onlyA, onlyB,
    a: count(({ a }) => a) / n,
    b: count(({ b }) => b) / n,
    lead: (onlyA - onlyB) / n,
    bounds: differenceInterval(families),
    p: signFlipP(families.map(({ lead }) => lead)),
  };
}

function bits(text) {
  const bytes = atob(text);
  return (place) => (bytes.charCodeAt(place >> 3) >> (place & 7)) & 1;
}

// A row for each language in which both had the same items, after one that pools them.
function compare(one, other) {
  const [ours, theirs] = [one, other].map((entry) => outcomes.items[entry.items]);
  const [rightA, seenA, rightB, seenB] = [one.right, one.seen, other.right, other.seen].map(bits);
  const languages = ours.languages.flatMap(({ name, mark, start, size }) => {
    const same = theirs.languages.find((language) => language.mark === mark);
    const items = [];
    for (let i = 0; same && i < size; i++) {
      const [here, there] = [start + i, same.start + i];
      if (seenA(here) || seenB(there)) continue;
      items.push({ family: ours.families[here], a: rightA(here), b: rightB(there) });
    }
    return items.length ? [[name, items]] : [];
  });
  if (languages.length > 1) languages.unshift(["All", languages.flatMap(([, items]) => items)]);
  return languages.map(([name, items]) => difference(name, items));
}

// As in Python, an exact half goes to the even digit, so that the figures are those of the tables.
const tenths = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1, maximumFractionDigits: 1, roundingMode: "halfEven",
});
const percent = (share) => {
  const value = 100 * share;
  return Number.isInteger(4 * value) ? tenths.format(value) : value.toFixed(1);
};
const signed = (share) => (share < 0 ? "−" : "+") + percent(Math.abs(share));
const pValue = (p) => (p < 0.001 ? "< 0.001" : p.toFixed(3));

function element(tag, className, ...content) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...content);
  return made;
}

function tableRow(row, reach) {
  const bar = element("div", row.lead < 0 ? "negative" : "positive", element("i", ""));
  const [low, high] = row.bounds;
  for (const [name, value] of Object.entries({ low, high, lead: row.lead })) {
    bar.style.setProperty(`--${name}`, `${50 + (50 * value) / reach}%`);
  }
  const name = element("th", "entry", row.name);
  name.scope = "row";
  const interval = element("small", "", `${signed(low)} to ${signed(high)}`);
  const counts = [row.onlyA, row.onlyB, row.n].map((count) => count.toLocaleString("en"));
  return element(
    "tr",
    row.p < SIGNIFICANCE ? "significant" : "",
    name,
    element("td", "main", element("span", "", signed(row.lead)), interval),
    element("td", "p", pValue(row.p)),
    element("td", "plot", bar),
    ...[percent(row.a), percent(row.b), ...counts].map((text) => element("td", "", text)),
  );
}

function verdict([pooled], entries) {
  if (!pooled) return "These two have no item in common that is new to both.";
  const p = `p ${pooled.p < 0.001 ? "" : "= "}${pValue(pooled.p)}`;
  const lead = `${pooled.lead < 0 ? "B" : "A"} is ahead by ${percent(Math.abs(pooled.lead))} points`;
  const found = pooled.lead
    ? `${lead}, which is ${pooled.p < SIGNIFICANCE ? "" : "not "}significant (${p}).`
    : "They get equally many items right.";
  const known = entries.map(({ known }, i) => (known ? ` ${"AB"[i]} has no rank, because ${known}.` : ""));
  return found + known.join("");
}

const sides = all(".sides select");
sides.forEach(bind);
painters.push(() => {
  for (const side of sides) {
    const [about, link] = side.closest("div").querySelector("p").children;
    about.textContent = side.selectedOptions[0].dataset.about;
    link.href = `../entries/${side.value}.html`;
  }
  const entries = sides.map((side) => outcomes.entries[side.value]);
  const rows = compare(...entries);
  const reach = 1.05 * Math.max(...rows.flatMap((row) => [...row.bounds, row.lead]).map(Math.abs));
  document.querySelector(".difference tbody").replaceChildren(...rows.map((row) => tableRow(row, reach)));
  document.querySelector(".outcome").textContent = verdict(rows, entries);
});

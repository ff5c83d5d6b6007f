"use strict";
const byId = (id) => document.getElementById(id);
const form = byId("filters");
const cases = [...document.querySelectorAll(".case")];
const searchTexts = new Map();

// Subtest names have underscores where people type spaces.
const normalize = (text) => text.toLowerCase().replaceAll("_", " ");

function searchText(item) {
  if (!searchTexts.has(item)) searchTexts.set(item, normalize(item.textContent));
  return searchTexts.get(item);
}

function filter() {
  const chosen = Object.fromEntries(new FormData(form));
  const words = chosen.text.split(/\s+/).filter(Boolean).map(normalize);
  let shown = 0;
  for (const item of cases) {
    const matches =
      (chosen.outcome === "blamed" ? "blamed" in item.dataset : !chosen.outcome || chosen.outcome === item.dataset.outcome) &&
      ["group", "stage"].every((key) => !chosen[key] || chosen[key] === item.dataset[key]) &&
      words.every((word) => searchText(item).includes(word));
    item.hidden = !matches;
    if (matches) shown++;
  }
  byId("shown").textContent = shown === cases.length ? shown : `${shown} of ${cases.length}`;
  byId("nothing").hidden = shown > 0;
}

function clearFilters() {
  form.reset();
  filter();
}

function step(by) {
  const visible = cases.filter((item) => !item.hidden);
  const current = visible.indexOf(document.activeElement.closest(".case"));
  visible[current < 0 ? 0 : current + by]?.querySelector("summary").focus();
}

function reveal(hash) {
  const item = cases.find((candidate) => "#" + candidate.id === hash);
  if (!item) return;
  if (item.hidden) clearFilters();
  item.open = true;
  item.querySelector("summary").focus();
  item.scrollIntoView();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.querySelector("[type=reset]").addEventListener("click", clearFilters);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const searching = event.target === form.elements.text;
  const typing = searching || event.target instanceof HTMLSelectElement;
  if (event.key === "Escape") clearFilters();
  else if (event.key === "Enter" && searching) step(1);
  else if (typing) return;
  else if (event.key === "/") form.elements.text.focus();
  else if (event.key === "j") step(1);
  else if (event.key === "k") step(-1);
  else return;
  event.preventDefault();
});

document.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link?.dataset.group) {
    form.reset();
    form.elements.group.value = link.dataset.group;
    filter();
  } else if (link) {
    reveal(link.hash);
  }
});

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
});

// The controls are of no use where scripts are off, so they start hidden.
for (const id of ["filters", "theme", "keys"]) byId(id).hidden = false;
// The page opens on what failed. Clearing the filters shows the rest.
form.querySelector("[value=blamed]")?.click();
addEventListener("hashchange", () => reveal(location.hash));
addEventListener("pageshow", filter);
reveal(location.hash);

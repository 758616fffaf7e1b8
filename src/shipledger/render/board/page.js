"use strict";
// The page is complete without this script, which only hides what the filters leave out.
const form = document.getElementById("filters");

const SHOWN = { unresolved: ".open, .owed", blockers: ".blocker", resolved: ".done, .withdrawn", all: "*" };
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const textOf = (card, selector) => card.querySelector(selector)?.textContent ?? "";
const searchable = new WeakMap();
// Laying out thousands of cards takes a browser many seconds, so a long lane waits to be asked.
const FIRST_CARDS = 100;

function holds(card, words) {
  if (!words.length) return true;
  if (!searchable.has(card)) {
    const parts = card.querySelectorAll("summary, .detail, dd");
    searchable.set(card, fold(Array.from(parts, (part) => part.textContent).join(" ")));
  }
  return words.every((word) => searchable.get(card).includes(word));
}

function filter() {
  const { search, show, status, urgency, ledger } = Object.fromEntries(new FormData(form));
  const words = fold(search).split(/\s+/).filter(Boolean);
  const isNarrowed = Boolean(words.length || status || urgency || ledger);
  const matches = (card) =>
    (!status || textOf(card, ".status") === status) &&
    (!urgency || textOf(card, ".urgency") === urgency) &&
    (!ledger || card.dataset.ledger === ledger) &&
    holds(card, words);
  let shown = 0, matching = 0, total = 0;
  for (const lane of document.querySelectorAll("section.lane")) {
    const before = shown, room = lane.matches(".whole") ? Infinity : FIRST_CARDS;
    for (const card of lane.querySelectorAll(".card")) {
      const isMatch = matches(card);
      const isShown = isMatch && card.matches(SHOWN[show]);
      total += 1;
      matching += isMatch;
      shown += isShown;
      card.hidden = !isShown || shown - before > room;
    }
    const empty = lane.querySelector(".empty"), rest = lane.querySelector(".rest");
    rest.hidden = shown - before <= room;
    rest.textContent = `Show all ${shown - before}`;
    lane.querySelector(".count").textContent = shown - before;
    empty.hidden = shown > before;
    empty.textContent = isNarrowed || show !== "unresolved" ? "Nothing matches." : "Nothing unresolved.";
  }
  document.getElementById("shown").textContent = `${shown} of ${total}`;
  const everything = document.getElementById("everything");
  everything.hidden = !isNarrowed || matching === shown;
  everything.textContent = `Show ${matching - shown} more`;
}

function reveal(id) {
  const card = document.getElementById(id);
  if (!card?.matches(".card")) return;
  if (card.hidden) {
    form.reset();
    card.closest(".lane").classList.add("whole");
    if (!card.matches(SHOWN.unresolved)) form.elements.show.value = "all";
    filter();
  }
  card.open = true;
  card.scrollIntoView();
  card.querySelector("summary").focus();
}

function showWhole(lane) {
  const last = lane.querySelectorAll(".card:not([hidden]) > summary")[FIRST_CARDS - 1];
  lane.classList.add("whole");
  filter();
  last.focus();
}

if (form) {
  form.hidden = false;
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  document.getElementById("everything").addEventListener("click", () => {
    form.elements.show.value = "all";
    form.elements.search.focus();
    filter();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === form.elements.search) return;
    event.preventDefault();
    form.elements.search.focus();
  });
  // A second click on one link changes no address, so clicks are heard too.
  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="#"]');
    if (link) reveal(link.hash.slice(1));
    if (event.target.matches(".rest")) showWhole(event.target.closest(".lane"));
  });
  addEventListener("hashchange", () => reveal(location.hash.slice(1)));
  if (!document.querySelector(".card.open, .card.owed")) form.elements.show.value = "all";
  filter();
  reveal(location.hash.slice(1));
}

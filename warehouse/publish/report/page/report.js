// The page reads well without this. It adds the filter and the sorting, and keeps them and the open board in the
// address, as in #boards/kernelbot/trimul?q=h100&sort=flags.
"use strict";

const [filter, sort, matches, searched] = ["filter", "sort", "matches", "searched"].map((id) => document.getElementById(id));
const nav = document.querySelector("nav");
const boards = [...document.querySelectorAll(".board")].map((element) => {
  const names = [...element.querySelectorAll("bdi")].map((name) => name.textContent);
  const words = [element.closest(".source").dataset.source, element.dataset.words, ...names];
  return { element, text: words.join(" ").toLowerCase() };
});
let place = "";
let sortedBy = "";

function apply() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, text } of boards) element.hidden = !words.every((word) => text.includes(word));
  for (const source of document.querySelectorAll(".source")) source.hidden = !source.querySelector(".board:not([hidden])");
  for (const aside of document.querySelectorAll(".aside")) aside.hidden = words.length > 0;
  matches.textContent = words.length ? `${boards.filter(({ element }) => !element.hidden).length} of ${boards.length} boards` : "";
  searched.hidden = words.length === 0;
  if (sort.value === sortedBy) return;
  sortedBy = sort.value;
  const size = ({ element }) => Number(element.dataset[sortedBy] ?? 0);
  for (const { element } of [...boards].sort((a, b) => size(b) - size(a))) element.parentNode.append(element);
}

function address() {
  const options = new URLSearchParams([["q", filter.value], ["sort", sort.value]].filter(([, value]) => value.trim()));
  return `#${place}${String(options) && `?${options}`}`;
}

function goTo(id) {
  place = id;
  const target = document.getElementById(id);
  if (target?.closest("[hidden]")) {
    filter.value = "";
    apply();
  }
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (target) target.scrollIntoView();
  else scrollTo(0, 0);
}

function follow() {
  const [id, options] = location.hash.slice(1).split("?");
  const wanted = new URLSearchParams(options);
  filter.value = wanted.get("q") ?? "";
  sort.value = [...sort.options].find(({ value }) => value === wanted.get("sort"))?.value ?? "";
  apply();
  goTo(id);
}

function changed() {
  apply();
  if (document.getElementById(place)?.closest("[hidden]") || !document.getElementById(place)?.open) place = "";
  history.replaceState(null, "", address());
  // The first match belongs just under the top bar, wherever the page was scrolled to.
  const first = filter.value.trim() ? searched : document.querySelector(".source");
  if (first && (first.getBoundingClientRect().top < nav.offsetHeight || !filter.value.trim())) first.scrollIntoView();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#"]');
  const board = event.target.closest(".board > summary")?.parentNode;
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    goTo(link.getAttribute("href").slice(1));
  } else if (board && !board.open) {
    place = board.id;
  } else {
    if (board?.id === place) {
      place = "";
      history.replaceState(null, "", address());
    }
    return;
  }
  if (location.hash !== address()) history.pushState(null, "", address());
});
filter.addEventListener("input", changed);
sort.addEventListener("change", changed);
addEventListener("popstate", follow);
history.scrollRestoration = "manual";
document.getElementById("controls").hidden = false;
follow();

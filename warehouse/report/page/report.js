// The page reads well without this. It adds the filter, and opens the board that a link points at.
"use strict";

const filter = document.getElementById("filter");
const matches = document.getElementById("matches");
const boards = [...document.querySelectorAll(".source details")].map((element) => {
  const names = [...element.querySelectorAll("bdi")].map((name) => name.textContent);
  return { element, text: [element.closest(".source").dataset.source, ...names].join(" ").toLowerCase() };
});

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, text } of boards) element.hidden = !words.every((word) => text.includes(word));
  for (const source of document.querySelectorAll(".source")) source.hidden = !source.querySelector("details:not([hidden])");
  for (const aside of document.querySelectorAll(".aside")) aside.hidden = words.length > 0;
  const shown = boards.filter(({ element }) => !element.hidden).length;
  matches.textContent = `${shown} of ${boards.length} boards match. Only the names that this page shows are searched.`;
  matches.hidden = words.length === 0;
}

function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  if (!target) return;
  if (target.closest("[hidden]")) {
    filter.value = "";
    applyFilter();
  }
  if (target instanceof HTMLDetailsElement) target.open = true;
  target.scrollIntoView();
}

filter.hidden = false;
filter.addEventListener("input", applyFilter);
// A click on the link that the address already names changes no hash.
document.querySelector("nav").addEventListener("click", (event) => reveal(event.target.closest("a")?.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

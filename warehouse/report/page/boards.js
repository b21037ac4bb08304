// The table of boards: its search, filters and order.
const BOARDS_AT_ONCE = 40;
const BOARD_FILTERS = ["source", "gpu", "operation"];
const boardRows = [...document.querySelectorAll("#board-table tbody tr")].map((element) => {
  const { name, source, operation, gpus, words } = element.dataset;
  const names = [...byId(element.querySelector("a").getAttribute("href").slice(1)).querySelectorAll("bdi")];
  const text = [name, source, operation, gpus, words, ...names.map((each) => each.textContent)].join(" ").toLowerCase();
  return { element, text, source: [source], operation: [operation], gpu: JSON.parse(gpus) };
});

// Names go from A to Z and numbers from the largest. A leading minus turns the order around.
function showBoards(options) {
  const words = (options.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  for (const key of BOARD_FILTERS) {
    offer(byId(`board-${key}`), [...new Set(boardRows.flatMap((row) => row[key]))].filter(Boolean).sort(), options.get(key), "All");
  }
  for (const row of boardRows) {
    const passes = (key) => !byId(`board-${key}`).value || row[key].includes(options.get(key));
    row.element.hidden = !(BOARD_FILTERS.every(passes) && words.every((word) => row.text.includes(word)));
  }
  byId("matches").textContent = `${boardRows.filter(({ element }) => !element.hidden).length} of ${boardRows.length} boards`;

  const order = options.get("sort") || "authors";
  const key = order.replace(/^-/, "");
  const isText = ["name", "source", "operation"].includes(key);
  const sign = isText === (order === key) ? 1 : -1;
  const compare = (a, b) => (isText ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  const sorted = boardRows.map(({ element }) => element).sort((a, b) => sign * compare(a.dataset[key], b.dataset[key]));
  document.querySelector("#board-table tbody").append(...sorted);
  const matching = sorted.filter((element) => !element.hidden);
  const shown = options.has("all") ? matching.length : BOARDS_AT_ONCE;
  matching.forEach((element, at) => element.classList.toggle("folded", at >= shown));
  byId("all-boards").hidden = matching.length <= shown;
  for (const button of document.querySelectorAll("[data-sort]")) {
    button.parentNode.ariaSort = button.dataset.sort !== key ? null : sign > 0 ? "ascending" : "descending";
  }
}

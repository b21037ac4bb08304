// Shows one view at a time, and keeps it in the address, as in #boards?gpu=H100&sort=flags or #boards/kernelbot/trimul.
const search = byId("filter");
const views = [...document.querySelectorAll(".view")];

function address() {
  const [id, query] = location.hash.slice(1).split("?");
  const options = new URLSearchParams(query);
  // Links into earlier reports: a source's boards, and a search with no view.
  const source = /^boards\/([^/]+)$/.exec(id);
  if (source) options.set("source", source[1]);
  const isTable = source || (!id && query) || (id.startsWith("boards/") && !byId(id));
  return { id: isTable ? "boards" : id, options };
}

function show() {
  const { id, options } = address();
  const target = byId(id)?.closest(".view") ? byId(id) : byId("overview");
  const view = target.closest(".view");
  for (const each of views) each.hidden = each !== view;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${view.id.split("/")[0]}` ? "page" : null;
  if (search.value !== (options.get("q") ?? "")) search.value = options.get("q") ?? "";
  if (view.id === "boards") showBoards(options);
  if (view.id === "overview") showNews(options);
  if (view.id === "libraries") showLibraries(options);
  if (view.id === "serving") showServing(options);
  return { view, target };
}

function follow(event) {
  const { view, target } = show();
  if (target === view) scrollTo(0, history.state?.top ?? 0);
  else target.scrollIntoView();
  // The link that had the keyboard's focus may be hidden now.
  if (event && !document.activeElement.closest("nav, header")) Object.assign(target, { tabIndex: -1 }).focus({ preventScroll: true });
}

function choose(view, changes, isOneStep = false) {
  const now = address();
  const options = now.id === view ? now.options : new URLSearchParams();
  for (const [key, value] of Object.entries(changes)) value ? options.set(key, value) : options.delete(key);
  history[isOneStep && now.id === view ? "replaceState" : "pushState"](null, "", `#${view}${String(options) && `?${options}`}`);
  show();
}

search.addEventListener("input", () => {
  choose("boards", { q: search.value }, true);
  scrollTo(0, 0);
});
for (const view of ["boards", "libraries", "serving"]) {
  const chosen = () => [...byId(view).querySelectorAll("select")].map((select) => [select.id.replace(/^\w+-/, ""), select.value]);
  byId(view).addEventListener("change", () => choose(view, Object.fromEntries(chosen())));
}
byId("since").addEventListener("change", ({ target }) => target.value && choose("overview", { since: target.value }, true));
for (const button of document.querySelectorAll("[data-sort]")) {
  const key = button.dataset.sort;
  button.addEventListener("click", () => choose("boards", { sort: (address().options.get("sort") || "authors") === key ? `-${key}` : key }));
}
addEventListener("click", (event) => event.target.closest('a[href^="#"]') && history.replaceState({ top: scrollY }, ""));
byId("all-boards").addEventListener("click", () => choose("boards", { all: "1" }, true));
addEventListener("popstate", follow);
history.scrollRestoration = "manual";
document.documentElement.classList.add("scripted");
for (const element of document.querySelectorAll("#filter, #since, .controls")) element.hidden = false;
byId("since-text").hidden = true;
for (const holder of document.querySelectorAll(".scroll")) watchWidth(holder);
follow();
addEventListener("DOMContentLoaded", () => watchCharts());

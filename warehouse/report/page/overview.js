// What is new since the chosen day.
function showNews(options) {
  const input = byId("since");
  const wanted = options.get("since") ?? input.defaultValue;
  if (input.value !== wanted) input.value = wanted;
  const since = input.value || input.defaultValue;
  const kinds = [...document.querySelectorAll(".news")];
  for (const kind of kinds) {
    const count = Object.entries(JSON.parse(kind.dataset.counts)).reduce((sum, [day, own]) => sum + (day >= since ? own : 0), 0);
    let listed = 0;
    for (const item of kind.querySelectorAll("li")) {
      item.hidden = item.dataset.day < since;
      if (!item.hidden) listed += Number(item.dataset.count);
    }
    kind.hidden = !count;
    kind.querySelector("summary").textContent = counted(count, kind.dataset.noun);
    kind.querySelector(".rest").hidden = listed === count;
  }
  const counts = kinds.filter((kind) => !kind.hidden).map((kind) => kind.querySelector("summary").textContent);
  byId("news-answer").textContent = `${counts.join(", ") || "Nothing is new"}.`;
}

// The libraries side by side, for the chosen operation, GPU and dtype.
const LIBRARY_FILTERS = ["operation", "gpu", "dtype"];
const panels = JSON.parse(byId("panels")?.textContent ?? "[]");
const everyLibrary = panels.flatMap((panel) => panel.libraries);
const timesSeen = (library) => everyLibrary.filter((each) => each === library).length;
const commonestFirst = [...new Set(everyLibrary)].sort((a, b) => timesSeen(b) - timesSeen(a));
const shadeOf = (library) => commonestFirst.indexOf(library) % LINE_COLOURS.length;
const percent = (share) => `${Math.round(100 * share)}%`;

function made(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className ? { className } : {});
  element.append(...children);
  return element;
}

function tableOf(header, lines, otherwise) {
  if (!lines.length) return made("p", "quiet", otherwise);
  const head = made("thead", "", made("tr", "", ...header.map((text) => made("th", "", text))));
  return made("table", "", head, made("tbody", "", ...lines.map((cells) => made("tr", "", ...cells))));
}

function fromSize(size) {
  const power = Math.min(Math.floor(Math.log2(size) / 10), 3);
  return `${size / 1024 ** power}${["", "Ki", "Mi", "Gi"][power]}+`;
}

function regionsOf({ regions: packed, along, across }) {
  const regions = packed.map(([x_from, y_from, winner, wins, lead, shapes]) => ({ x_from, y_from, winner, wins, lead, shapes }));
  const [xs, ys] = ["x_from", "y_from"].map((key) => [...new Set(regions.map((region) => region[key]))].sort((a, b) => a - b));
  const cell = (x, y) => {
    const found = regions.find((region) => region.x_from === x && region.y_from === y);
    if (!found) return made("td", "");
    const isTie = found.winner === "tie";
    const element = made("td", "", found.winner, made("small", "", percent(found.wins / found.shapes) + (isTie ? "" : `, ${found.lead.toFixed(2)}×`)));
    element.title = `${found.wins} of ${found.shapes} shapes`;
    if (!isTie) element.style.background = `${LINE_COLOURS[shadeOf(found.winner)]}33`;
    return element;
  };
  const lines = xs.map((x) => [made("th", "", fromSize(x)), ...ys.map((y) => cell(x, y))]);
  return tableOf([`${along} ↓  ${across} →`, ...ys.map(fromSize)], lines, "No shape was timed by two libraries in the same way.");
}

function changesOf({ changes }) {
  const figures = ({ shapes, faster, slower, ratio }) => [
    made("td", "", `${ratio.toFixed(2)}×`),
    ...[faster, slower].map((count) => made("td", "", percent(count / shapes))),
    made("td", "", shapes.toLocaleString("en")),
  ];
  const lines = changes.map((change) => [
    made("td", "", change.library, made("small", "", `${change.before} → ${change.after}`)),
    ...(change.not_compared ? [Object.assign(made("td", "quiet", change.not_compared), { colSpan: 4 })] : figures(change)),
  ]);
  return tableOf(["Library", "Median time", "Faster", "Slower", "Shapes"], lines, "No library has two versions with shapes in common.");
}

function curveOf({ shape, lines }, { along, rate }) {
  const chart = Object.assign(made("div", "chart"), { role: "img", ariaLabel: `${rate} against ${along}` });
  chartData.set(chart, { along, unit: rate, lines: lines.map((line) => ({ ...line, shade: shadeOf(line.library) })) });
  return made("figure", "", made("h4", "", shape), chart);
}

// A choice that does not exist under the ones before it gives way to the most contested.
function showLibraries(options) {
  if (!panels.length) return;
  let left = panels;
  for (const key of LIBRARY_FILTERS) {
    const values = [...new Set(left.map((panel) => panel[key]))];
    const worth = (panel) => (panel.dtype === "bf16") * 1e9 + (panel.lead?.shapes ?? 0);
    const usual = key === "operation" ? values[0] : left.reduce((a, b) => (worth(b) > worth(a) ? b : a))[key];
    const chosen = values.includes(options.get(key)) ? options.get(key) : usual;
    offer(byId(`library-${key}`), values, chosen);
    left = left.filter((panel) => panel[key] === chosen);
  }
  const [panel] = left;
  Object.assign(byId("library-rights"), { textContent: panel.rights, hidden: !panel.rights });
  for (const chart of byId("curves").querySelectorAll(".chart")) {
    nearScreen.unobserve(chart);
    window.Plotly?.purge(chart);
  }
  const curves = panel.curves.map((curve) => curveOf(curve, panel));
  byId("curves").replaceChildren(...(curves.length ? curves : [made("p", "quiet", "These shapes have no formula for throughput.")]));
  byId("regions").replaceChildren(regionsOf(panel));
  byId("changes").replaceChildren(changesOf(panel));
  watchCharts(byId("curves"));
}

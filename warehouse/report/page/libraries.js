// The libraries side by side, for the chosen operation, GPU, dtype and sizes. libraries.py has made every verdict.
const panels = JSON.parse(byId("panels")?.textContent ?? "[]");
const everyLibrary = panels.flatMap((panel) => panel.outcomes.slice(2));
const timesSeen = (library) => everyLibrary.filter((each) => each === library).length;
const commonestFirst = distinct(everyLibrary).sort((a, b) => timesSeen(b) - timesSeen(a));
const shadeOf = (library) => commonestFirst.indexOf(library) % LINE_COLOURS.length;
const percent = (share) => `${Math.round(100 * share)}%`;

async function opened(heading) {
  const [details, columns] = JSON.parse(await unpacked(heading.packed));
  const rowsOf = (part, layer) => {
    const own = Object.keys(columns).filter((name) => name.startsWith(part));
    return columns[own[0]][layer].map((_, at) => Object.fromEntries(own.map((name) => [name.slice(part.length), columns[name][layer][at]])));
  };
  const verdictOf = (row) => ({ ...row, winner: heading.outcomes[row.winner], lead: row.winner > 1 ? `${(1 + row.lead / 100).toFixed(2)}×` : null });
  const layers = columns.sizes.map((sizes, layer) => ({
    sizes: sizes.map((size) => String(size ?? "none")),
    verdict: rowsOf("overall.", layer).map(verdictOf)[0],
    regions: rowsOf("region.", layer).map((row) => ({ ...verdictOf(row), x: 4 ** row.x, y: 4 ** row.y })),
    lines: rowsOf("line.", layer),
  }));
  return { ...heading, ...details, layers };
}

function answerOf({ verdict, lines }, { makers }) {
  if (!verdict) {
    const [only, other] = distinct(lines.map(({ maker }) => makers[maker].library));
    return only && !other ? `Only ${only} has timed these sizes.` : "No two libraries have timed these sizes in the same way.";
  }
  const { winner, wins, lead } = verdict;
  const shapes = counted(verdict.shapes, "shape");
  if (winner === "mixed") return `No library wins most of the ${shapes} with these sizes. The table says who wins where.`;
  return lead ? `${winner} is fastest on ${wins} of ${shapes} with these sizes, by ${lead} at the median.` : `The fastest libraries tie on ${wins} of ${shapes} with these sizes.`;
}

function span(from, isBytes) {
  if (!isBytes) return `${number(from)}–${number(4 * from - 1)}`;
  const power = Math.min(Math.floor(Math.log2(from) / 10), 3);
  return `${from / 1024 ** power}–${(4 * from) / 1024 ** power} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

function regionsOf({ regions }, { along, batches }) {
  const [xs, ys] = ["x", "y"].map((key) => distinct(regions.map((region) => region[key])).sort((a, b) => a - b));
  const cell = (x, y) => {
    const found = regions.find((region) => region.x === x && region.y === y);
    if (!found) return made("td", "");
    const count = found.winner === "mixed" ? counted(found.shapes, "shape") : `${found.wins} of ${found.shapes}`;
    const element = made("td", "", found.winner, made("small", "", count), ...(found.lead ? [made("small", "", found.lead)] : []));
    if (found.lead) element.style.background = `${LINE_COLOURS[shadeOf(found.winner)]}33`;
    return element;
  };
  const lines = xs.toReversed().map((x) => [made("th", "", span(x, along.name === "bytes")), ...ys.map((y) => cell(x, y))]);
  const header = batches.length ? [`${along.label} ↓ Batch →`, ...ys.map((y) => span(y))] : [along.label, "Fastest"];
  return tableOf(header, lines, "");
}

function changesOf({ changes }) {
  const figures = ({ shapes, faster, slower, ratio }) => [
    made("td", "", `${ratio.toFixed(2)}×`),
    ...[faster, slower].map((count) => made("td", "", percent(count / shapes))),
    made("td", "", number(shapes)),
  ];
  const lines = changes.map((change) => [
    made("td", "", change.library, made("small", "", `${change.before} → ${change.after}`)),
    ...(change.not_compared ? [Object.assign(made("td", "quiet", change.not_compared), { colSpan: 4 })] : figures(change)),
  ]);
  return tableOf(["Library", "Median time", "Faster", "Slower", "Shapes"], lines, "No library has two versions with shapes in common.");
}

function curvesOf({ lines }, { along, rate, makers, batches }) {
  return distinct(lines.map(({ batch }) => batch)).sort((a, b) => b - a).map((batch) => {
    const drawn = lines.filter((line) => line.batch === batch).map(({ maker, x, steps }) => {
      let level = 0;
      return { name: makers[maker].name, shade: shadeOf(makers[maker].library), x, y: steps.map((step) => Math.exp((level += step) / 100)) };
    });
    const chart = chartOf({ along: along.label, unit: rate, lines: drawn }, `${rate} against ${along.label}`);
    return made("figure", "", ...(batches.length ? [made("h4", "", `A batch of ${batch}`)] : []), chart);
  });
}

function commandOf({ sizes }, { command, axes, along, batches }) {
  const own = axes.flatMap(({ name, isSize }, at) => (isSize && sizes[at] !== "none" ? [`${name}=${sizes[at]}`] : []));
  const isUnwindowed = axes.some(({ name }, at) => name === "window" && sizes[at] === "none");
  const load = [`${along.name}=${along.example}`, ...batches.slice(0, 1).map((batch) => `batch=${batch}`)];
  return [command, ...[...load, ...own, ...(isUnwindowed ? ["window=none"] : [])].map(shellWord)].join(" ");
}

// A choice that does not exist under the ones before it gives way to the most contested.
function chosenPanel(options) {
  let left = panels;
  for (const key of ["operation", "gpu", "dtype"]) {
    const values = distinct(left.map((panel) => panel[key]));
    const worth = (panel) => (panel.dtype === "bf16") * 1e9 + (panel.lead?.shapes ?? 0);
    const usual = key === "operation" ? values[0] : left.reduce((a, b) => (worth(b) > worth(a) ? b : a))[key];
    const textOf = { operation: (name) => name.replaceAll("_", " "), gpu: shortGpu }[key];
    const chosen = offer(byId(`library-${key}`), values, values.includes(options.get(key)) ? options.get(key) : usual, null, textOf);
    left = left.filter((panel) => panel[key] === chosen);
  }
  return left[0];
}

function chosenLayer(panel, layers, options) {
  let left = layers;
  const focused = document.activeElement.id;
  const controls = panel.axes.flatMap(({ name, label }, at) => {
    const values = distinct(left.map(({ sizes }) => sizes[at])).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const select = Object.assign(made("select"), { id: `library-${name}` });
    const chosen = offer(select, values, values.includes(options.get(name)) ? options.get(name) : left[0].sizes[at]);
    left = left.filter(({ sizes }) => sizes[at] === chosen);
    const varies = layers.some(({ sizes }) => sizes[at] !== chosen);
    return varies || (panel.axes[at].isSize && !["batch", "q_len", "mask", "pass", "kind"].includes(name)) ? [made("label", "", `${label} `, select)] : [];
  });
  byId("library-sizes").replaceChildren(...controls);
  if (focused) byId(focused)?.focus({ preventScroll: true });
  return left[0];
}

let libraryTurn = 0;
async function showLibraries(options) {
  if (!panels.length) return;
  const [heading, turn] = [chosenPanel(options), ++libraryTurn];
  byId("libraries").ariaBusy = "true";
  const panel = await (heading.opened ??= opened(heading));
  if (turn !== libraryTurn) return;
  const { layers } = panel;
  const layer = chosenLayer(panel, layers, options);
  const curves = curvesOf(layer, panel);
  byId("library-rights")?.toggleAttribute("hidden", !panel.isPrivate);
  byId("library-answer").textContent = answerOf(layer, panel);
  byId("library-command").textContent = commandOf(layer, panel);
  byId("library-held").textContent = layers.length < panel.layerCount ? `This page holds ${number(layers.length)} of the ${number(panel.layerCount)} measured choices of sizes.` : "";
  replaceTable(byId("regions"), regionsOf(layer, panel));
  replaceTable(byId("changes"), changesOf(panel));
  replaceCharts(byId("curves"), curves.length ? curves : [made("p", "quiet", "These shapes have no formula for throughput.")]);
  byId("libraries").ariaBusy = null;
}

// Drawing with Plotly. A chart is drawn when it first comes near the screen.
const LINE_COLOURS = ["#2f7ed8", "#d9822b", "#2e9b5f", "#a06cd5", "#d0527a", "#7f8c99", "#17a2b8", "#b5a000", "#8c564b", "#e04b2f"];
const chartData = new WeakMap();
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
// Plotly reads tags in a text.
const literally = (text) => String(text).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function historyOf({ x, y, text, until, hollow, commits }) {
  const line = { color: colour("accent"), width: 2, shape: until ? "hv" : "linear" };
  const marker = { color: line.color, size: y.length > 80 ? 3 : 6, symbol: hollow?.map((is) => (is ? "circle-open" : "circle")) };
  const traces = [
    { x: x && [...x, until], y: until ? [...y, y.at(-1)] : y, mode: "lines", line, hoverinfo: "skip" },
    { x, y, text: text.map(literally), mode: "markers", marker, hoverinfo: "text" },
  ];
  const tickvals = commits && [...commits.keys()].filter((at) => at % Math.ceil(commits.length / 5) === 0);
  const xaxis = commits ? { tickvals, ticktext: tickvals.map((at) => literally(commits[at])) } : { type: "date", nticks: 5 };
  return { traces, xaxis };
}

function sweepsOf({ lines, along }) {
  const traces = lines.map(({ name, x, y, shade }) => ({
    x, y, name: literally(name), mode: "lines+markers", marker: { size: 4 }, hovertemplate: "about %{y:,.2~r} at %{x:,}",
    line: { color: LINE_COLOURS[shade], width: 1.6, dash: name.endsWith("(eager)") ? "dot" : "solid" },
  }));
  return { traces, xaxis: { type: "log", dtick: 1, title: { text: along, standoff: 4 } } };
}

function frontiersOf({ frontiers, across, isByMonth }) {
  const traces = frontiers.map(({ name, x, y, text, shade }) => ({
    x, y, text: text.map((lines) => lines.map(literally).join("<br>")), name: literally(name), mode: "lines+markers",
    marker: { size: 6 }, hoverinfo: "text", line: { color: LINE_COLOURS[shade], width: 1.6, shape: isByMonth ? "hv" : "linear" },
  }));
  return { traces, xaxis: isByMonth ? { type: "date", tickformat: "%b %Y", nticks: 5 } : { rangemode: "tozero", title: { text: across, standoff: 4 } } };
}

function draw(element) {
  const data = chartData.get(element) ?? JSON.parse(element.dataset.chart);
  const { traces, xaxis } = (data.lines ? sweepsOf : data.frontiers ? frontiersOf : historyOf)(data);
  const axis = { gridcolor: colour("line"), zeroline: false, automargin: true, fixedrange: true };
  const marks = (data.marks ?? []).map((mark) => ({ ...mark, color: colour({ slower: "bad", faster: "good" }[mark.verdict] ?? "quiet") }));
  const layout = {
    width: element.clientWidth, height: element.clientHeight, margin: { l: 10, r: 24, t: 22, b: 10 },
    paper_bgcolor: "transparent", plot_bgcolor: "transparent", font: { color: colour("quiet"), family: "system-ui", size: 11 },
    showlegend: Boolean(data.lines ?? data.frontiers), legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" }, dragmode: false,
    xaxis: { ...axis, ...xaxis },
    yaxis: { ...axis, type: data.isLog ? "log" : "linear", dtick: data.isLog ? "D2" : undefined, minorloglabels: "complete", rangemode: data.lines ? "tozero" : "normal", title: { text: literally(data.unit), standoff: 6 } },
    shapes: marks.map(({ x, color }) => ({ type: "line", x0: x, x1: x, yref: "paper", y0: 0, y1: 1, line: { color, width: 1.5, dash: "dot" } })),
    annotations: marks.map(({ x, text, color }) => ({ x, text: literally(text), yref: "paper", y: 1, yanchor: "bottom", showarrow: false, font: { color } })),
  };
  Plotly.react(element, traces, layout, { displayModeBar: false });
}

// Running Plotly takes longer than all the rest of the page, so it waits for the first chart.
let plotlyStarted;
function startPlotly() {
  const run = (text) => document.head.append(Object.assign(document.createElement("script"), { text }));
  return (plotlyStarted ??= unpacked(byId("plotly").text).then(run));
}

const nearScreen = new IntersectionObserver(
  (entries) => entries.filter((entry) => entry.isIntersecting).forEach(async ({ target }) => {
    if (document.readyState === "loading" || !byId("plotly")) return;
    nearScreen.unobserve(target);
    await startPlotly();
    if (target.isConnected) draw(target);
  }),
  { rootMargin: "1200px" },
);
const watchCharts = (root = document) => root.querySelectorAll(".chart").forEach((chart) => {
  nearScreen.unobserve(chart); // Only a new watch reports at once.
  nearScreen.observe(chart);
});
addEventListener("resize", () => watchCharts());
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => watchCharts());

function chartOf(data, label) {
  const chart = Object.assign(made("div", "chart"), { role: "img", ariaLabel: label });
  chartData.set(chart, data);
  return chart;
}

function replaceCharts(holder, children) {
  for (const chart of holder.querySelectorAll(".chart")) {
    nearScreen.unobserve(chart);
    window.Plotly?.purge(chart);
  }
  holder.replaceChildren(...children);
  watchCharts(holder);
}

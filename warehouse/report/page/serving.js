// Each GPU's frontier for the chosen model and lengths, and its best by month.
const SPEEDS = ["0", "10", "20", "30", "40", "50", "75", "100", "150", "200"];
const USUAL_SPEED = "30";
const PLAIN = "No speculation or disaggregation";
const lengthsOf = (run) => `${run.input_tokens}/${run.output_tokens}`;
const rounded = (value) => number(Number(value.toPrecision(3)));
const libraryOf = (run) => [run.library ?? "unknown library", run.version, run.dtype].filter(Boolean).join(" ");
const originOf = (run) => [run.day ?? "no date", run.source, run.is_private ? "private" : null].filter(Boolean).join(", ");
const bestOf = (runs) => runs.reduce((best, run) => (!best || run.for_gpu > best.for_gpu ? run : best), null);

function layoutOf(run) {
  const splits = ["tp", "ep", "dp"].filter((key) => run[key] > 1).map((key) => `${key} ${run[key]}`);
  const speculation = run.speculation === "none" ? null : run.speculation ?? "speculation not recorded";
  const wait = run.ttft_ms && `first token in ${rounded(run.ttft_ms / 1000)} s`;
  const parts = [counted(run.gpus, "GPU"), ...splits, run.is_disaggregated && "disaggregated", speculation];
  return [...parts, counted(run.concurrency, "request"), wait].filter(Boolean).join(", ");
}

function frontierOf(runs) {
  const kept = [];
  for (const run of runs.toSorted((a, b) => b.for_user - a.for_user || b.for_gpu - a.for_gpu)) {
    if (!kept.length || run.for_gpu > kept.at(-1).for_gpu) kept.push(run);
  }
  return kept;
}

function bestByMonth(runs) {
  const dated = runs.filter((run) => run.day);
  const months = distinct(dated.map((run) => run.day.slice(0, 7))).sort();
  return months.map((month) => ({ ...bestOf(dated.filter((run) => run.day.slice(0, 7) <= month)), month }));
}

function runsChart(lines, shades, xOf, more, label) {
  const textOf = (run) => [`${shortGpu(run.gpu)}: ${rounded(run.for_gpu)} for each GPU, ${rounded(run.for_user)} for each user`, libraryOf(run), layoutOf(run), originOf(run)];
  const frontiers = lines.filter((runs) => runs.length).map((runs) => ({
    name: shortGpu(runs[0].gpu), shade: shades.indexOf(runs[0].gpu) % LINE_COLOURS.length,
    x: runs.map(xOf), y: runs.map((run) => run.for_gpu), text: runs.map(textOf),
  }));
  return frontiers.length ? chartOf({ frontiers, unit: "output tokens/s for each GPU", isLog: true, ...more }, label) : made("p", "quiet", "There is no such run.");
}

function runsTable(runs, name) {
  const details = (run) => [layoutOf(run), [run.model === name ? null : run.model, originOf(run)].filter(Boolean).join(", ")];
  const lines = runs.map((run) => [
    ...[shortGpu(run.gpu), rounded(run.for_gpu), rounded(run.for_user)].map((text) => made("td", "", text)),
    made("td", "", libraryOf(run), ...details(run).map((text) => made("small", "", text))),
  ]);
  return tableOf(["GPU", "Per GPU", "Per user", "Library, layout, date and source"], lines, "There is no such run.");
}

function chosenRuns(models, options) {
  const model = models.find(({ names }) => names.includes(options.get("model"))) ?? models[0];
  const name = offer(byId("serving-model"), models.flatMap(({ names }) => names).sort(), model.names.find((each) => each === options.get("model")) ?? model.names[0], null, (id) => id.split("/").at(-1));
  const counts = Map.groupBy(model.runs, lengthsOf);
  const every = [...counts.keys()].sort((a, b) => counts.get(b).length - counts.get(a).length);
  const lengths = offer(byId("serving-lengths"), every, options.get("lengths"), null, (each) => each.replace("/", " in, ") + " out");
  const speed = offer(byId("serving-speed"), SPEEDS, SPEEDS.includes(options.get("speed")) ? options.get("speed") : USUAL_SPEED, null, (each) => (each === "0" ? "Any" : `At least ${each}`));
  const isPlain = offer(byId("serving-servers"), ["plain"], options.get("servers"), "All", () => PLAIN);
  const runs = model.runs.filter((run) => lengthsOf(run) === lengths && (run.is_plain || !isPlain));
  return { name, config: model.config ?? name, others: model.names.filter((each) => each !== name), lengths, speed: Number(speed), runs };
}

let servedModels;
async function showServing(options) {
  if (!byId("serving-runs")) return;
  byId("serving").ariaBusy = "true";
  const models = await (servedModels ??= unpacked(JSON.parse(byId("serving-runs").text)).then(JSON.parse));
  const { name, config, others, lengths, speed, runs } = chosenRuns(models, options);
  const shades = distinct(models.flatMap((model) => model.runs.map((run) => run.gpu))).sort();
  const byGpu = shades.map((gpu) => runs.filter((run) => run.gpu === gpu));
  const frontiers = byGpu.map((own) => frontierOf(own.filter((run) => run.is_current)));
  const isFast = (run) => run.for_user >= speed;
  const bests = frontiers.map((own) => bestOf(own.filter(isFast))).filter(Boolean).sort((a, b) => b.for_gpu - a.for_gpu);
  const [best] = bests;
  const [input, output] = lengths.split("/");
  const target = speed ? `At ${speed} tokens/s or more for each user` : "At any speed for each user";
  byId("serving-answer").textContent = best
    ? `${target}, the best run gives ${rounded(best.for_gpu)} tokens/s for each ${shortGpu(best.gpu)}: ${libraryOf(best)}, ${layoutOf(best)}.`
    : `${target}, there is no such run.`;
  byId("serving-names").textContent = others.length ? `Runs of ${others.join(", ")} count too, since the sizes are the same.` : "";
  byId("serving-command").textContent = `kwh plan ${shellWord(config)} --input-tokens ${input} --output-tokens ${output}${speed ? ` --tokens-per-s ${speed}` : ""}`;
  const marks = speed ? [{ x: speed, text: "" }] : [];
  replaceCharts(byId("serving-frontiers"), [runsChart(frontiers, shades, (run) => run.for_user, { across: "tokens/s for each user", marks }, "Tokens for each GPU against tokens for each user")]);
  replaceCharts(byId("serving-months"), [runsChart(byGpu.map((own) => bestByMonth(own.filter(isFast))), shades, (run) => run.month, { isByMonth: true }, "The best by month")]);
  replaceTable(byId("serving-best"), runsTable(bests, name));
  replaceTable(byId("serving-points"), runsTable(frontiers.flat(), name));
  byId("serving").ariaBusy = null;
}

// Locality, in columns and charts, and the details that a click on a name opens.
const doubted = (row, text) =>
  row.memory.too_short
    ? html("span", { class: "doubtful", title: "Seen in too few windows to tell" }, `${text}?`)
    : text;

const TIME_COLUMN = {
  title: "time",
  help: "Share of all PC samples, without the functions that it calls",
  value: (row) => (data.job.samples ? row.time_share : undefined),
  format: percent,
  bar: true,
};

const LOCALITY_COLUMNS = [
  { title: "accesses", value: (row) => row.memory.accesses || undefined, format: count },
  ...data.caches.map((cache) => ({
    title: `${cacheName(cache)} miss`,
    help: `Predicted misses per access in ${bytes(cache.bytes)}`,
    value: (row) => row.memory.miss_ratio?.[cacheName(cache)].value,
    format: percent,
    cell: doubted,
  })),
  {
    title: "line used",
    help: "Share of each fetched cache line that is used before it leaves a 32 KiB cache",
    value: (row) => row.memory.used,
    format: percent,
  },
  {
    title: "latency",
    help: "Mean of the loads that the hardware sampled, in cycles",
    value: (row) => row.latency?.cycles / row.latency?.samples,
    format: count,
  },
];

function interval(memory, cache) {
  const { low, high } = memory.miss_ratio[cacheName(cache)];
  if (memory.too_short) return "too short to tell";
  if (memory.exact > 0.999999) return "exact";
  return high > 0 ? `${percent(low)} to ${percent(high)}` : "none seen";
}

function localityCharts(memory) {
  if (!memory.accesses) return hint("No memory access was sampled here.");
  const ratio = (cache) => memory.miss_ratio[cacheName(cache)].value;
  return [
    sideBySide(
      titled("Predicted miss ratio", missRatioCurve(memory)),
      titled("Reuse distance", reuseHistogram(memory)),
    ),
    table(data.caches, [
      { title: data.caches[0].assumed ? "typical cache" : "cache", value: cacheName },
      { title: "size", value: (cache) => cache.bytes, format: bytes },
      { title: "miss ratio", value: ratio, format: percent },
      { title: "95% interval", value: (cache) => interval(memory, cache) },
      {
        title: `misses in ${count(memory.accesses)} accesses`,
        value: (cache) => ratio(cache) * memory.accesses,
        format: count,
      },
    ]),
  ];
}

function showEntry(kind, entry) {
  const parts = entry.top_lines ?? [];
  const where = { title: "line", value: spotText };
  showDialog(
    `${kind} ${entry.name}`,
    entry.module && hint(entry.kind === "heap" && entry.file ? entry.file : entry.module),
    kind === "Object" && entry.file && listing(entry.file, [{ line: entry.line }], 1),
    localityCharts(entry.memory),
    parts.length > 0 && titled("Its lines", table(parts, [where, ...PART_COLUMNS], { shown: 6 })),
    annotatedSource(parts),
  );
}

function showLine(line) {
  const neighbours = data.lines.filter(
    (other) => other.file === line.file && Math.abs(other.line - line.line) <= CONTEXT_LINES,
  );
  showDialog(
    `${lineText(line)} in ${line.name}`,
    localityCharts(line.memory),
    annotatedSource(neighbours.map(partOfLine)),
  );
}

// The name, as a link if the page has the entry's details.
function entryLink(kind, entries, name) {
  const entry = entries.find((candidate) => candidate.name === name);
  return entry ? link(name, () => showEntry(kind, entry)) : name;
}

// Callers above their callees, each as wide as its time. `starts` is where each depth has got to.
function flameGraph(branches) {
  const ROW_PIXELS = 21;
  const starts = [0];
  const boxes = branches.map(({ function: name, depth, samples }) => {
    const start = starts[depth],
      share = samples / data.job.samples;
    starts[depth] += share;
    starts[depth + 1] = start;
    const style = `left: ${100 * start}%; width: ${100 * share}%; top: ${ROW_PIXELS * depth}px`;
    return html(
      "div",
      { style, title: `${percent(share)} ${name}` },
      entryLink("Function", data.functions, name),
    );
  });
  return html(
    "div",
    { class: "flames", style: `height: ${ROW_PIXELS * (starts.length - 1)}px` },
    boxes,
  );
}

const nameColumn = (kind) => ({
  title: kind.toLowerCase(),
  value: (entry) => entry.name,
  cell: (entry, name) => link(name, () => showEntry(kind, entry)),
});

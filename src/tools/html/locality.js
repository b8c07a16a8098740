// Locality in tables, and the details of a function, source line, object or region.
const doubtedMemory = (row, text) => doubted(row.memory.too_short, text);

const TIME_COLUMN = {
  title: "CPU time",
  help: "Share of all samples, without the functions that it calls",
  value: (row) => (data.job.samples ? row.time_share : undefined),
  format: percent,
  bar: true,
};

const LOCALITY_COLUMNS = [
  {
    title: "accesses",
    value: (row) => row.memory.accesses || undefined,
    format: count,
    cell: doubtedMemory,
  },
  ...data.caches.map((cache) => ({
    title: `${cacheName(cache)} miss`,
    help: `Predicted misses per access in ${bytes(cache.bytes)}`,
    value: (row) => row.memory.miss_ratio?.[cacheName(cache)].value,
    format: percent,
    cell: doubtedMemory,
  })),
  ...[
    [
      "conflicts",
      "conflict_ratio",
      "Misses per access because too many cache lines fall in one set",
    ],
    ["TLB miss", "tlb_miss_ratio", "Predicted misses per access in the TLB"],
  ].map(([title, key, help]) => ({
    title,
    help,
    value: (row) => row.memory[key] || undefined,
    format: percent,
    cell: doubtedMemory,
  })),
  {
    title: "cache line used",
    help: "Share of each fetched cache line that is used before it leaves a 32 KiB cache",
    value: (row) => row.memory.used,
    format: percent,
    cell: doubtedMemory,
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
      {
        title: "miss ratio",
        value: ratio,
        format: percent,
        cell: (_, text) => doubted(memory.too_short, text),
      },
      {
        title: "95% interval",
        value: ratio,
        format: percent,
        cell: (cache) => interval(memory, cache),
      },
      {
        title: `misses in ${count(memory.accesses)} accesses`,
        value: (cache) => ratio(cache) * memory.accesses,
        format: count,
        cell: (_, text) => doubted(memory.too_short, text),
      },
    ]),
  ];
}

function costText(entry) {
  const facts = [
    entry.samples > 0 &&
      `${percent(entry.time_share)} of the CPU time (${plural(entry.samples, "sample")})`,
    entry.samples === 0 && "No sample of the CPU time fell here",
    entry.time_s && `${seconds(entry.time_s.avg)} per rank in ${plural(entry.calls, "call")}`,
    entry.bytes > 0 && `At most ${bytes(entry.bytes)} on a rank`,
  ];
  return html(
    "p",
    {},
    facts.filter((fact) => fact).map((fact) => `${fact}. `),
  );
}

const entryDetails = (kind) => (entry) => {
  const parts = entry.top_lines ?? [];
  const where = { title: "source line", value: spotText };
  return [
    `${kind} ${entry.name}`,
    entry.module &&
      hint(wrappable(entry.kind === "heap" && entry.file ? entry.file : entry.module)),
    costText(entry),
    kind === "Object" && listing(entry.file, [{ line: entry.line }], 1),
    localityCharts(entry.memory),
    parts.length > 0 &&
      titled("Its source lines", table(parts, [where, ...PART_COLUMNS], { shown: 6 })),
    annotatedSource(parts),
  ];
};

DETAILS.functions = entryDetails("Function");
DETAILS.objects = entryDetails("Object");
DETAILS.regions = entryDetails("Region");

DETAILS.lines = (line) => {
  const neighbours = data.lines.filter(
    (other) => other.file === line.file && Math.abs(other.line - line.line) <= CONTEXT_LINES,
  );
  return [
    `${lineText(line)} in ${line.name}`,
    costText(line),
    annotatedSource(neighbours.map(partOfLine)),
    localityCharts(line.memory),
  ];
};

const nameColumn = (title, list) => ({
  title,
  value: (entry) => entry.name,
  cell: (entry, name) => detailsLink(list, entry, name),
});

const OBJECT_COLUMN = {
  title: "object",
  value: (row) => row.object,
  cell: (_, name) => linkByName("objects", name),
};

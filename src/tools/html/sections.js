// The page's sections, in order. One that has nothing to show is left out.
const ranks = data.rank_times.map(([rank, host, work, communication, io, kib]) => ({
  rank,
  host,
  work,
  communication,
  io,
  kib,
}));

// A table of one of the report's lists, or false if that is empty.
const listTable = (name, columns, rows = data[name]) =>
  rows.length > 0 &&
  table(rows, columns, { total: data.counts[name] - data[name].length + rows.length });
const subsection = (title, content) => content && titled(title, content);

const spreadColumns = (member, format) =>
  [
    ["min", "min"],
    ["mean", "avg"],
    ["max", "max"],
  ].map(([title, key]) => ({
    title,
    help: "Over the ranks",
    value: (row) => row[member][key],
    format,
  }));
const countColumn = (title, member = title) => ({
  title,
  value: (row) => row[member],
  format: count,
});
const OBJECT_COLUMN = {
  title: "object",
  value: (row) => row.object,
  cell: (row, name) => entryLink("Object", data.objects, name),
};

function header() {
  const { job, balance, memory } = data;
  const tile = (value, text) =>
    html("div", { class: "tile" }, html("b", {}, value), html("span", { class: "hint" }, text));
  const inMpi = sum(ranks.map((rank) => rank.communication));
  const started = new Date(1000 * job.started).toISOString().slice(0, 16).replace("T", " ");
  return html(
    "header",
    {},
    hint(`Job ${job.id}, started ${started} UTC`),
    html("h1", {}, job.command),
    !data.complete &&
      html(
        "p",
        { class: "alarm" },
        html("b", {}, "This record is incomplete. "),
        data.gaps.join(" "),
      ),
    html(
      "div",
      { class: "tiles" },
      tile(
        seconds(job.elapsed_s),
        job.uses_mpi ? `${plural(job.size, "rank")}, ${plural(job.hosts, "host")}` : "one process",
      ),
      inMpi > 0 &&
        tile(percent(inMpi / (inMpi + sum(ranks.map((rank) => rank.work)))), "in communication"),
      balance && job.size > 1 && tile(percent(balance.load_balance), "load balance"),
      memory.accesses > 0 &&
        data.caches.map((cache) =>
          tile(
            doubted(data, percent(memory.miss_ratio[cacheName(cache)].value)),
            `${cacheName(cache)} misses, predicted`,
          ),
        ),
    ),
  );
}

function objectKindText(name) {
  const texts = { heap: "the array allocated at ", static: "the variable ", stack: "the " };
  return texts[data.objects.find((object) => object.name === name)?.kind] ?? "";
}

function findingCard(finding) {
  const where = finding.function && [
    finding.file && [html("code", {}, lineText(finding)), " in "],
    entryLink("Function", data.functions, finding.function),
    finding.object && [
      `, on ${objectKindText(finding.object)}`,
      entryLink("Object", data.objects, finding.object),
    ],
  ];
  return html(
    "article",
    { class: "finding" },
    html(
      "div",
      { class: "share hint" },
      html("b", {}, `${Math.round(100 * finding.share)}%`),
      "of the run",
    ),
    html(
      "div",
      {},
      html(
        "h3",
        {},
        finding.title,
        finding.tentative && html("span", { class: "hint" }, " (tentative: few windows saw it)"),
      ),
      html("p", {}, where),
      finding.file && listing(finding.file, [{ line: finding.line }], 2),
      html("p", {}, finding.evidence),
      html("p", {}, html("b", {}, "Remedy. "), finding.remedy),
    ),
  );
}

function findingsSection() {
  return data.findings.length > 0
    ? data.findings.map(findingCard)
    : html("p", {}, data.no_findings_text);
}

function ranksSection() {
  const { balance, matrix } = data;
  const columns = [
    { title: "rank", value: (rank) => rank.rank, format: String },
    { title: "host", value: (rank) => rank.host },
    { title: "work", value: (rank) => rank.work, format: seconds },
    { title: "communication", value: (rank) => rank.communication, format: seconds },
    { title: "MPI-IO", value: (rank) => rank.io || undefined, format: seconds },
    { title: "peak memory", value: (rank) => 1024 * rank.kib, format: bytes },
  ];
  const times = titled("Time by rank", rankChart(ranks));
  const list = table(sortRows(ranks, columns[2], -1), columns, { shown: 6 });
  return (
    data.job.size > 1 && [
      balance &&
        html(
          "p",
          {},
          `Parallel efficiency ${percent(balance.parallel_efficiency)} = load balance ` +
            `${percent(balance.load_balance)} × communication efficiency ${percent(balance.communication_efficiency)}.`,
        ),
      matrix.cells.length > 0
        ? sideBySide(
            html("div", {}, times, list),
            titled("Bytes sent, point to point", communicationMatrix(matrix)),
          )
        : sideBySide(times, titled("The busiest ranks", list)),
    ]
  );
}

function mpiSection() {
  const routine = { title: "routine", value: (row) => row.routine };
  const size = {
    title: "mean size",
    value: (row) => row.bytes / row.calls || undefined,
    format: bytes,
  };
  const site = {
    title: "called from",
    value: spotText,
    cell: (row, text) =>
      sourceOf(row.file)
        ? link(text, () =>
            showDialog(`${row.routine} at ${text}`, listing(row.file, [{ line: row.line }])),
          )
        : text,
  };
  const columns = [
    routine,
    site,
    {
      title: "time",
      help: "Share of all ranks' time",
      value: (row) => row.share,
      format: percent,
      bar: true,
    },
    countColumn("calls"),
    size,
    { title: "ranks", value: (row) => row.ranks, format: String },
    ...spreadColumns("time_s", seconds),
    { title: "max on rank", value: (row) => row.max_rank, format: String },
  ];
  const time = { title: "time, all ranks", value: (row) => row.time_s, format: seconds };
  const inRegions = [
    { title: "region", value: (row) => row.name },
    routine,
    time,
    countColumn("calls"),
    size,
  ];
  return (
    data.mpi_routines.length > 0 && [
      listTable("mpi_routines", columns),
      subsection("Call sites", listTable("mpi_sites", columns)),
      subsection(
        "By region",
        listTable("mpi_regions", inRegions, sortRows(data.mpi_regions, time, -1)),
      ),
    ]
  );
}

function memorySection() {
  const pairs = [
    {
      title: "used by",
      value: (pair) => spotText(pair.use),
      cell: (pair, text) => html("span", { title: pair.use.callers }, text),
    },
    {
      title: "reused by",
      value: (pair) => spotText(pair.reuse),
      cell: (pair, text) => html("span", { title: pair.reuse.callers }, text),
    },
    OBJECT_COLUMN,
    countColumn("reuses"),
    { title: "distance", value: (pair) => pair.distance_bytes, format: bytes },
  ];
  const sharing = [
    { title: "line", value: spotText },
    OBJECT_COLUMN,
    { title: "written by", value: (row) => spotText(row.writer) },
    { title: "kind", value: (row) => row.kind },
    countColumn("invalidations, estimated", "invalidations"),
    countColumn("seen", "observed"),
  ];
  const latency = [
    { title: "served by", value: (row) => row.level },
    { title: "NUMA node", value: (row) => row.node, format: String },
    countColumn("samples"),
    { title: "mean cycles", value: (row) => row.cycles / row.samples, format: count },
  ];
  return [
    data.memory.accesses > 0 && localityCharts(data.memory),
    data.pairs.length > 0 &&
      titled("Far reuse", table(data.pairs, pairs, { shown: 4, total: data.counts.pairs })),
    subsection("Sharing between threads", listTable("sharing", sharing)),
    subsection("Measured load latency", listTable("latency", latency)),
  ];
}

function codeSection() {
  const pattern = {
    title: "pattern",
    value: ({ pattern, stride }) =>
      pattern === "unknown"
        ? undefined
        : pattern === "strided" && stride
          ? `stride ${stride}`
          : pattern,
  };
  const line = {
    title: "line",
    value: (row) => `${lineText(row)} in ${row.name}`,
    cell: (row, text) => link(text, () => showLine(row)),
  };
  return (
    data.functions.length > 0 && [
      hint("Click a name for its own curve and lines, or a title to sort."),
      listTable("functions", [nameColumn("Function"), TIME_COLUMN, ...LOCALITY_COLUMNS]),
      data.call_tree.length > 0 && titled("Call paths", flameGraph(data.call_tree)),
      subsection(
        "Source lines",
        listTable("lines", [line, TIME_COLUMN, ...LOCALITY_COLUMNS, pattern]),
      ),
    ]
  );
}

function objectsSection() {
  const kind = { title: "kind", value: (row) => row.kind };
  const size = {
    title: "size",
    help: "The most that one rank held",
    value: (row) => row.bytes || undefined,
    format: bytes,
  };
  return listTable("objects", [nameColumn("Object"), kind, size, ...LOCALITY_COLUMNS]);
}

function regionsSection() {
  const inMpi = {
    title: "in MPI",
    value: (row) => row.mpi_s / row.time_s.avg || undefined,
    format: percent,
  };
  return listTable("regions", [
    nameColumn("Region"),
    countColumn("calls"),
    ...spreadColumns("time_s", seconds),
    inMpi,
    ...LOCALITY_COLUMNS,
  ]);
}

function countersSection() {
  return listTable("counters", [
    { title: "region", value: (row) => row.region },
    { title: "event", value: (row) => row.event },
    ...spreadColumns("count", count),
    countColumn("predicted"),
  ]);
}

function sourceSection() {
  const MOST_LINES = 30,
    LEAST_SHARE = 0.005;
  const matters = (line) =>
    line.time_share >= LEAST_SHARE || line.memory.accesses > LEAST_SHARE * data.memory.accesses;
  return annotatedSource(data.lines.filter(matters).slice(0, MOST_LINES).map(partOfLine));
}

function methodSection() {
  const samples = `Time: ${plural(data.job.samples, "sample")} of the program counter.`;
  const model =
    "Miss ratios are predicted for a fully associative LRU cache that one thread has alone.";
  return [
    html("p", { class: "method" }, `${samples}\n${data.sampling_text}`),
    data.warnings.map((warning) => html("p", {}, `Note: ${warning}`)),
    hint(
      `${model} A "?" marks a figure seen in too few windows to tell. memtrace ${data.job.version}.`,
    ),
  ];
}

function drawPage() {
  const sections = [
    ["Findings", findingsSection],
    ["Memory", memorySection],
    ["Ranks", ranksSection],
    ["MPI", mpiSection],
    ["Functions", codeSection],
    ["Objects", objectsSection],
    ["Regions", regionsSection],
    ["Counters", countersSection],
    ["Source", sourceSection],
    ["Method", methodSection],
  ]
    .map(([title, content]) => ({
      title,
      id: title.toLowerCase(),
      content: [content()].flat(Infinity),
    }))
    .filter(({ content }) => content.some((child) => child));
  document.title = `${baseName(data.job.executable)}, job ${data.job.id} – memtrace`;
  document.body.append(
    html(
      "nav",
      {},
      html("b", {}, "memtrace"),
      sections.map(({ id, title }) => html("a", { href: `#${id}` }, title)),
    ),
    html(
      "main",
      {},
      header(),
      sections.map(({ id, title, content }) =>
        html("section", { id }, html("h2", {}, title), content),
      ),
    ),
  );
}

drawPage();

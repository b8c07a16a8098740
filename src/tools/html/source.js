// Annotated source. A part is {file, line, function, samples, accesses, misses, too_short}: what one
// source line adds to the job, or to a function, object or region.
const CONTEXT_LINES = 3;

const timeShare = (part) => (part.samples ? part.samples / data.job.samples : undefined);

// What a source line cost besides its CPU time. Each is summed over the ranks.
const LINE_TIME_COLUMNS = [
  sparseColumn("system", "system_s", seconds, "In the kernel, on all ranks"),
  sparseColumn("blocked", "blocked_s", seconds, "Asleep or waiting for I/O, on all ranks"),
  sparseColumn("waits caused", "caused_wait_s", seconds, "Other ranks waited while it ran"),
  sparseColumn("idling caused", "caused_idle_s", seconds, "Other threads idled while it ran"),
];

const PART_COLUMNS = [
  { title: "CPU time", value: timeShare, format: percent },
  ...LINE_TIME_COLUMNS,
  { title: "accesses", value: (part) => part.accesses || undefined, format: count },
  ...data.caches.map((cache, i) => ({
    title: `${cacheName(cache)} miss`,
    value: (part) => part.misses?.[i] / part.accesses,
    format: percent,
    cell: (part, text) => doubted(part.too_short, text),
  })),
];

function partOfLine(line) {
  const { accesses, too_short, miss_ratio: ratios } = line.memory;
  const misses = data.caches.map((cache) => accesses * (ratios?.[cacheName(cache)].value ?? 0));
  return { ...line, function: line.name, accesses, misses, too_short };
}

// The job's part at a place, or just its line number if nothing was measured there.
function partAt({ file, line }) {
  const known = data.lines.find((other) => other.file === file && other.line === line);
  return known ? partOfLine(known) : { line };
}

const sourceOf = (file) => (Object.hasOwn(data.sources, file) ? data.sources[file] : undefined);

// The lines of one file around `parts`, tinted by their part in the time or else in the misses.
function listing(file, parts, context = CONTEXT_LINES) {
  const text = sourceOf(file);
  if (!text) return undefined;
  const byLine = new Map(parts.toReversed().map((part) => [part.line, part]));
  const near = parts.flatMap(({ line }) =>
    Array.from({ length: 2 * context + 1 }, (_, i) => line - context + i),
  );
  const numbers = [...new Set(near)].filter((number) => number in text).sort((a, b) => a - b);
  const columns = PART_COLUMNS.filter((column) =>
    parts.some((part) => isKnown(column.value(part))),
  );
  const weight = parts.some(timeShare) ? (part) => part.samples : (part) => part.misses?.[0] ?? 1;
  const most = largest(parts.map(weight)) || 1;
  const rows = numbers.map((number, i) => {
    const part = byLine.get(number);
    return [
      i > 0 && number > numbers[i - 1] + 1 && html("tr", {}, html("td", { class: "gap" }, "⋮")),
      html(
        "tr",
        part ? { class: "marked", style: `--heat: ${weight(part) / most}` } : {},
        columns.map((column) => tableCell(column, part ?? {})),
        html("td", { class: "number line" }, String(number)),
        html("td", { class: "text" }, text[number]),
      ),
    ];
  });
  const titles = columns.map((column) => html("th", { class: "number" }, column.title));
  const head = titles.length > 0 && html("tr", {}, titles, html("th", { colspan: 2 }));
  return html("div", { class: "source scroll" }, html("table", {}, head, rows));
}

// Files in the order of their first parts; those whose source is not at hand are left out.
function annotatedSource(parts) {
  const files = [...new Set(parts.map((part) => part.file))].filter(sourceOf);
  return files.map((file) =>
    titled(
      wrappable(file),
      listing(
        file,
        parts.filter((part) => part.file === file),
      ),
    ),
  );
}

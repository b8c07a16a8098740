// Annotated source. A part is {file, line, function, samples, accesses, misses}: what one line adds
// to the job, or to a function, object or region.
const CONTEXT_LINES = 3;

const timeShare = (part) => (part.samples ? part.samples / data.job.samples : undefined);

const PART_COLUMNS = [
  { title: "time", value: timeShare, format: percent },
  { title: "accesses", value: (part) => part.accesses || undefined, format: count },
  ...data.caches.map((cache, i) => ({
    title: `${cacheName(cache)} miss`,
    value: (part) => part.misses?.[i] / part.accesses,
    format: percent,
  })),
];

function partOfLine(line) {
  const { accesses, miss_ratio: ratios } = line.memory;
  const misses = data.caches.map((cache) => accesses * (ratios?.[cacheName(cache)].value ?? 0));
  return { ...line, function: line.name, accesses, misses };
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
      file,
      listing(
        file,
        parts.filter((part) => part.file === file),
      ),
    ),
  );
}

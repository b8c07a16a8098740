// The sections on code: functions, call paths, source lines, regions and counters.

// Callers above their callees, each as wide as its time. `starts` is where each depth has got to.
function flameGraph(branches) {
  const ROW_PIXELS = 21;
  const starts = [0];
  const marks = branches.map(({ function: name, depth, samples, own_samples: own }) => {
    const start = starts[depth],
      share = samples / data.job.samples;
    starts[depth] += share;
    starts[depth + 1] = start;
    const style = `left: ${100 * start}%; width: ${100 * share}%; top: ${ROW_PIXELS * depth}px`;
    const row = data.functions.find((entry) => entry.name === name);
    const content = row ? fill(detailsLink("functions", row, name), { tabindex: -1 }, []) : name;
    return {
      element: html("div", { style }, content),
      text: `${name}: ${percent(share)} of the CPU time with its callees, ${percent(own / data.job.samples)} itself`,
    };
  });
  const flames = html(
    "div",
    { class: "flames", style: `height: ${ROW_PIXELS * (starts.length - 1)}px` },
    marks.map((mark) => mark.element),
  );
  const first = indexOfLargest(branches.map((branch) => branch.own_samples));
  return inspectable("Flame graph", flames, marks, { first });
}

const PATTERN_COLUMN = {
  title: "pattern",
  value({ pattern, stride }) {
    if (pattern === "strided" && stride) return `stride ${stride}`;
    return pattern === "unknown" ? undefined : pattern;
  },
};

function functionsSection() {
  const line = {
    title: "source line",
    value: (row) => `${lineText(row)} in ${row.name}`,
    cell: (row, text) => detailsLink("lines", row, text),
  };
  const lineColumns = [
    line,
    TIME_COLUMN,
    ...LINE_TIME_COLUMNS,
    ...LOCALITY_COLUMNS,
    PATTERN_COLUMN,
  ];
  return (
    data.functions.length > 0 && [
      hint("Choose a name for its details, or a column's title to sort."),
      listTable("functions", [
        nameColumn("function", "functions"),
        TIME_COLUMN,
        ...LOCALITY_COLUMNS,
      ]),
      data.call_tree.length > 0 &&
        titled("Flame graph: callers above their callees", flameGraph(data.call_tree)),
      subsection("Source lines", listTable("lines", lineColumns)),
    ]
  );
}

function sourceSection() {
  const MOST_LINES = 30,
    LEAST_SHARE = 0.005;
  const allRanks = data.job.elapsed_s * data.job.size;
  const weight = (line) =>
    Math.max(
      line.time_share ?? 0,
      line.memory.accesses / data.memory.accesses || 0,
      ...LINE_TIME_COLUMNS.map((column) => column.value(line) / allRanks || 0),
    );
  const lines = sortRows(data.lines, { value: weight }, -1).slice(0, MOST_LINES);
  return annotatedSource(lines.filter((line) => weight(line) >= LEAST_SHARE).map(partOfLine));
}

function regionsSection() {
  const inMpi = {
    title: "in MPI",
    value: (row) => row.mpi_s / row.time_s.avg || undefined,
    format: percent,
  };
  return listTable("regions", [
    nameColumn("region", "regions"),
    numberColumn("calls", "calls", count),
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
    numberColumn("predicted", "predicted", count),
  ]);
}

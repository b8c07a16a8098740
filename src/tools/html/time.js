// Where the time went: for the job, for each rank, and along the run.

// The parts of a rank's time, in the order of the text report.
const TIME_PARTS = [
  ["compute_s", "compute"],
  ["system_s", "system"],
  ["blocked_s", "blocked"],
  ["preempted_s", "preempted"],
  ["mpi_wait_s", "MPI wait"],
  ["mpi_transfer_s", "MPI transfer"],
  ["memtrace_s", "memtrace"],
].map(([key, name]) => ({ key, name, colour: key.slice(0, -2) }));

// A division as a list of {name, colour, seconds, share}. What the run could not divide stays
// visible as a part of its own.
function piecesOf(time, total) {
  const pieces = TIME_PARTS.map((part) => ({ ...part, seconds: time[part.key] ?? 0 }));
  const rest = total - sum(pieces.map((piece) => piece.seconds));
  const unknown = TIME_PARTS.filter((part) => !isKnown(time[part.key])).map((part) => part.name);
  const name = unknown.length > 0 ? `not told apart: ${unknown.join(", ")}` : "";
  pieces.push({ name, colour: "undivided", seconds: name ? Math.max(rest, 0) : 0 });
  const whole = sum(pieces.map((piece) => piece.seconds)) || 1;
  return pieces.map((piece) => ({ ...piece, share: piece.seconds / whole }));
}

const LEAST_SHOWN_SHARE = 0.0005;
const isShown = (piece) => piece.share >= LEAST_SHOWN_SHARE;
const pieceText = (piece) => `${piece.name} ${percent(piece.share)}`;
const piecesText = (pieces) => pieces.filter(isShown).map(pieceText).join(", ");

function divisionBar(time, total) {
  const pieces = piecesOf(time, total).filter(isShown);
  const bar = (piece) =>
    html("i", { class: piece.colour, style: `flex-grow: ${1000 * piece.share}` });
  return [
    html("div", { class: "division" }, pieces.map(bar)),
    legend(
      pieces.map((piece) => [piece.colour, `${pieceText(piece)} (${seconds(piece.seconds)})`]),
    ),
  ];
}

// One shape for each part, however many columns there are. A column is {left, right, pieces}, and
// y maps the sum of the pieces' `measure` to the drawing.
function stacks(columns, measure, y) {
  return columns[0].pieces.map(({ colour }, p) => {
    const boxes = columns.map(({ left, right, pieces }) => {
      const below = sum(pieces.slice(0, p).map((piece) => piece[measure]));
      const own = pieces[p][measure];
      return own > 0 ? `M${left} ${y(below)}H${right}V${y(below + own)}H${left}Z` : "";
    });
    return svg("path", { class: colour, d: boxes.join("") });
  });
}

const target = (plot, { left, right }) =>
  svg("rect", {
    class: "target",
    x: left,
    width: right - left,
    y: plot.top,
    height: plot.bottom - plot.top,
  });

// The time profile of the slices from `first` to `last`.
function stretchProfile(first, last) {
  const slices = data.timeline.slice(first, last + 1);
  const total = slices.at(-1).end_s - slices[0].start_s;
  const time = {};
  for (const { key } of TIME_PARTS) {
    const values = slices.map((slice) => slice.time[key]);
    time[key] = values.every(isKnown) ? sum(values) : null;
  }
  const byName = new Map();
  for (const [index, spent] of data.slice_functions.slices.slice(first, last + 1).flat()) {
    const name = data.slice_functions.names[index];
    byName.set(name, (byName.get(name) ?? 0) + spent);
  }
  const sampled = sum([...byName.values()]);
  const rows = [...byName].map(([name, spent]) => ({ name, spent, share: spent / sampled }));
  const share = { ...numberColumn("share of the stretch's samples", "share", percent), bar: true };
  const name = {
    title: "function",
    value: (row) => row.name,
    cell: (row) => linkByName("functions", row.name),
  };
  return [
    html("h3", {}, `From ${seconds(slices[0].start_s)} to ${seconds(slices.at(-1).end_s)}`),
    divisionBar(time, total),
    rows.length > 0 &&
      table(
        sortRows(rows, share, -1),
        [name, share, numberColumn("time per rank", "spent", seconds)],
        { shown: 5 },
      ),
  ];
}

function sliceText(slice, pieces) {
  const facts = [
    `At ${seconds(slice.start_s)}: ${piecesText(pieces)}`,
    slice.function && `mostly in ${slice.function}`,
    slice.region && `in the region ${slice.region}`,
    isKnown(slice.rss_bytes) && `${bytes(slice.rss_bytes)} resident`,
  ];
  return facts.filter((fact) => fact).join("; ");
}

function memoryLine(plot, columns) {
  const sizes = data.timeline.map((slice) => slice.rss_bytes ?? 0);
  const y = scale(0, largest(sizes), plot.bottom, plot.top + 4);
  const points = columns.flatMap(({ left }, i) => (sizes[i] > 0 ? `${left},${y(sizes[i])}` : []));
  const text = `line: resident memory, at most ${bytes(largest(sizes))} per rank`;
  return (
    points.length > 0 && [
      svg("polyline", { class: "resident", points: points.join(" ") }),
      label(plot.right, plot.top - 8, "end", text),
    ]
  );
}

// The reader chooses a stretch by dragging across the chart, or with the two sliders.
function timelineSection() {
  const slices = data.timeline;
  if (!slices?.length) return false;
  const width = Math.min(Math.max(innerWidth - 80, 320), 1120);
  const plot = { width, height: 200, left: 44, right: width - 14, top: 22, bottom: 160 };
  const end = slices.at(-1).end_s;
  const x = scale(slices[0].start_s, end, plot.left, plot.right);
  const y = scale(0, 1, plot.bottom, plot.top);
  const columns = slices.map((slice) => ({
    left: x(slice.start_s),
    right: x(slice.end_s),
    pieces: piecesOf(slice.time, slice.end_s - slice.start_s),
  }));
  const marks = columns.map((column, i) => ({
    element: target(plot, column),
    text: sliceText(slices[i], column.pieces),
  }));
  const shades = [0, 1].map(() =>
    svg("rect", { class: "shade", y: plot.top, height: plot.bottom - plot.top }),
  );
  const drawing = axes(
    plot,
    "time since the start",
    [0, 0.5, 1].map((share) => [y(share), axisPercent(share)]),
    roundSteps(end)
      .filter((step) => step >= slices[0].start_s && step <= end)
      .map((step) => [x(step), axisSeconds(step)]),
    stacks(columns, "share", y),
    memoryLine(plot, columns),
    shades,
    marks.map((mark) => mark.element),
  );
  const profile = html("div", { class: "stretch" });
  const slider = () => html("input", { type: "range", min: 0, max: slices.length - 1 });
  const [from, to] = [slider(), slider()];

  function choose(one, other) {
    const [first, last] = [Math.min(one, other), Math.max(one, other)];
    [from.value, to.value] = [first, last];
    from.ariaValueText = seconds(slices[first].start_s);
    to.ariaValueText = seconds(slices[last].end_s);
    fill(shades[0], { x: plot.left, width: columns[first].left - plot.left }, []);
    fill(
      shades[1],
      { x: columns[last].right, width: Math.max(plot.right - columns[last].right, 0) },
      [],
    );
    profile.replaceChildren();
    fill(profile, {}, stretchProfile(first, last));
  }

  function sliceAt(event) {
    const box = drawing.getBoundingClientRect();
    const at = ((event.clientX - box.left) / box.width) * plot.width;
    return Math.max(
      columns.findLastIndex((column) => column.left <= at),
      0,
    );
  }

  let anchor;
  drawing.classList.add("timeline");
  drawing.addEventListener("pointerdown", (event) => {
    anchor = sliceAt(event);
    drawing.setPointerCapture(event.pointerId);
  });
  drawing.addEventListener("pointermove", (event) => {
    if (drawing.hasPointerCapture(event.pointerId)) choose(anchor, sliceAt(event));
  });
  from.addEventListener("input", () => choose(+from.value, Math.max(from.value, to.value)));
  to.addEventListener("input", () => choose(Math.min(from.value, to.value), +to.value));
  const chooseAll = () => choose(0, slices.length - 1);
  chooseAll();
  return [
    hint("Drag across the chart, or move the sliders, to narrow the profile below to a stretch."),
    inspectable("Timeline", drawing, marks),
    html(
      "p",
      { class: "controls" },
      html("label", {}, "From ", from),
      html("label", {}, "To ", to),
      button("Whole run", chooseAll),
    ),
    profile,
  ];
}

const ranks = data.rank_times.map(([rank, host, work, communication, io, kib, ...parts]) => ({
  ...Object.fromEntries(parts.map((value, i) => [TIME_PARTS[i].key, value])),
  rank,
  host,
  work,
  communication,
  io,
  kib,
}));

// A data file from before time was divided has only these two parts.
function rankPieces(rank) {
  const total = rank.work + rank.communication;
  if (data.time) return piecesOf(rank, total);
  return [
    { name: "work", colour: "compute", seconds: rank.work },
    { name: "communication", colour: "mpi_wait", seconds: rank.communication },
  ].map((piece) => ({ ...piece, share: piece.seconds / (total || 1) }));
}

// Many ranks share a bar, which then shows the busiest of them: a mean would hide it.
function rankChart() {
  const MOST_BARS = 118;
  const each = Math.ceil(ranks.length / MOST_BARS);
  const bars = [];
  for (let i = 0; i < ranks.length; i += each) {
    bars.push(ranks.slice(i, i + each).reduce((a, b) => (b.work > a.work ? b : a)));
  }
  const steps = roundSteps(largest(bars.map((rank) => rank.work + rank.communication)));
  const x = scale(0, bars.length, PLOT.left, PLOT.right);
  const y = scale(0, steps.at(-1), PLOT.bottom, PLOT.top);
  const half = Math.min((x(1) - x(0)) * 0.4, 35);
  const columns = bars.map((rank, i) => ({
    left: x(i + 0.5) - half,
    right: x(i + 0.5) + half,
    pieces: rankPieces(rank),
  }));
  const marks = columns.map((column, i) => ({
    element: target(PLOT, column),
    text: `Rank ${bars[i].rank} works for ${seconds(bars[i].work)}: ${piecesText(column.pieces)}`,
  }));
  const every = Math.ceil(bars.length / 8);
  const drawing = axes(
    PLOT,
    each > 1 ? `rank (each bar is the busiest of ${each})` : "rank",
    steps.map((step) => [y(step), axisSeconds(step)]),
    bars
      .map((_, i) => [x(i + 0.5), String(ranks[i * each].rank)])
      .filter((_, i) => i % every === 0),
    stacks(columns, "seconds", y),
    marks.map((mark) => mark.element),
  );
  const used = columns[0].pieces.filter((_, p) => columns.some(({ pieces }) => isShown(pieces[p])));
  return [
    legend(used.map((piece) => [piece.colour, piece.name])),
    inspectable("Time by rank", drawing, marks, {
      first: indexOfLargest(bars.map((rank) => rank.work)),
    }),
  ];
}

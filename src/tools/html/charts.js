// The charts, as SVG.
const PLOT = { width: 540, height: 240, left: 54, right: 526, top: 22, bottom: 200 };

const tooltip = (text) => svg("title", {}, text);
const label = (x, y, anchor, text, extra = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...extra }, text);
const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low)) * (to - from);

// Round values from 0 to at least `most`.
function ticksUpTo(most) {
  const power = 10 ** Math.floor(Math.log10((most || 1) / 4));
  const step = power * [1, 2, 2.5, 5, 10].find((m) => 4 * m * power >= (most || 1) * 0.999);
  return Array.from({ length: Math.ceil(((most || 1) * 0.999) / step) + 1 }, (_, i) => i * step);
}

// `rows` and `columns` are the axes' marks, as [position, text].
function chart(name, caption, rows, columns, ...marks) {
  return svg(
    "svg",
    { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": name },
    rows.map(([y, text]) => [
      svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y, y2: y }),
      label(PLOT.left - 6, y + 4, "end", text),
    ]),
    columns.map(([x, text]) => label(x, PLOT.bottom + 16, "middle", text)),
    label((PLOT.left + PLOT.right) / 2, PLOT.height - 4, "middle", caption),
    marks,
  );
}

function cacheMarks(x) {
  return data.caches.map((cache) => {
    const at = x(Math.log2(cache.bytes));
    return [
      svg("line", { class: "cache", x1: at, x2: at, y1: PLOT.top - 4, y2: PLOT.bottom }),
      label(at, PLOT.top - 9, "middle", `${cacheName(cache)} ${bytes(cache.bytes)}`, {
        class: "cache",
      }),
    ];
  });
}

const axisPercent = (share) => `${Number((100 * share).toPrecision(3))}%`;

// Both charts of locality run over log2 of a size in bytes. Bin k of a histogram holds the accesses
// that hit in 2^k lines and miss in half as many.
const FIRST_SIZE = Math.log2(LINE_BYTES);

function lastSize(memory) {
  const cache = Math.ceil(Math.log2(largest(data.caches.map((c) => c.bytes))));
  return Math.max(FIRST_SIZE + memory.reuse.length, cache + 2);
}

function sizeMarks(x, last) {
  const marks = [];
  for (let size = FIRST_SIZE; size < last; size += 4) marks.push([x(size), bytes(2 ** size)]);
  return marks;
}

function reuseHistogram(memory) {
  const last = lastSize(memory);
  const ticks = ticksUpTo(largest([...memory.reuse, memory.beyond]));
  const x = scale(FIRST_SIZE - 1, last + 2, PLOT.left, PLOT.right);
  const y = scale(0, ticks.at(-1), PLOT.bottom, PLOT.top);
  const bar = (size, share, colour, text) => {
    const height = share > 0.00005 ? Math.max(PLOT.bottom - y(share), 1) : 0;
    const box = { x: x(size - 1) + 1, width: x(1) - x(0) - 2, y: PLOT.bottom - height, height };
    return svg("rect", { class: colour, ...box }, tooltip(`${percent(share)} ${text}`));
  };
  return chart(
    "Reuse distance histogram",
    "data touched between two uses of a line",
    ticks.map((tick) => [y(tick), axisPercent(tick)]),
    [...sizeMarks(x, last - 1), [x(last + 1.5), "beyond"]],
    memory.reuse.map((share, k) =>
      bar(FIRST_SIZE + k, share, "blue", `of accesses first hit in ${bytes(LINE_BYTES * 2 ** k)}`),
    ),
    bar(last + 2, memory.beyond, "orange", "are first touches, or farther than was measured"),
    cacheMarks(x),
  );
}

function missRatioCurve(memory) {
  const FLOOR = -4;
  const last = lastSize(memory);
  const x = scale(FIRST_SIZE, last, PLOT.left, PLOT.right);
  const exponent = scale(FLOOR, 0, PLOT.bottom, PLOT.top);
  const y = (ratio) => exponent(Math.max(Math.log10(ratio), FLOOR));
  // Misses fall linearly within a bin, as in the tables, which is a curve on these axes.
  const points = [];
  for (let step = 0; step <= 8 * (last - FIRST_SIZE); step++) {
    const k = Math.floor(step / 8),
      part = 2 ** (step / 8 - k) - 1;
    const ratio =
      memory.beyond + sum(memory.reuse.slice(k + 2)) + (memory.reuse[k + 1] ?? 0) * (1 - part);
    points.push(`${x(FIRST_SIZE + step / 8)},${y(ratio)}`);
  }
  const intervals = data.caches.map((cache) => {
    const { value, low, high } = memory.miss_ratio[cacheName(cache)];
    const at = x(Math.log2(cache.bytes));
    return [
      !memory.too_short &&
        svg("line", { class: "interval", x1: at, x2: at, y1: y(low), y2: y(high) }),
      svg("circle", { class: "orange", cx: at, cy: y(value), r: 3.5 }, tooltip(percent(value))),
    ];
  });
  return chart(
    "Miss ratio curve",
    "size of the cache",
    [0, -1, -2, -3, FLOOR].map((e) => [
      exponent(e),
      (e === FLOOR ? "≤" : "") + axisPercent(10 ** e),
    ]),
    sizeMarks(x, last),
    cacheMarks(x),
    svg("polyline", { class: "curve", points: points.join(" ") }),
    intervals,
  );
}

// Many ranks share a bar, which then shows the busiest of them: a mean would hide it.
function rankChart(ranks) {
  const MOST_BARS = 118;
  const each = Math.ceil(ranks.length / MOST_BARS);
  const bars = [];
  for (let i = 0; i < ranks.length; i += each) {
    bars.push(ranks.slice(i, i + each).reduce((a, b) => (b.work > a.work ? b : a)));
  }
  const ticks = ticksUpTo(largest(bars.map((rank) => rank.work + rank.communication)));
  const x = scale(0, bars.length, PLOT.left, PLOT.right);
  const y = scale(0, ticks.at(-1), PLOT.bottom, PLOT.top);
  const width = Math.min((x(1) - x(0)) * 0.8, 70);
  const piece = (i, from, to, colour) =>
    svg("rect", {
      class: colour,
      x: x(i + 0.5) - width / 2,
      width,
      y: y(to),
      height: y(from) - y(to),
    });
  const every = Math.ceil(bars.length / 8);
  return chart(
    "Time by rank",
    each > 1 ? `rank (each bar is the busiest of ${each})` : "rank",
    ticks.map((tick) => [y(tick), seconds(tick).replace(/^[\d.]+/, Number)]),
    bars
      .map((_, i) => [x(i + 0.5), String(ranks[i * each].rank)])
      .filter((_, i) => i % every === 0),
    bars.map((rank, i) =>
      svg(
        "g",
        {},
        tooltip(
          `rank ${rank.rank}: ${seconds(rank.work)} of work, ${seconds(rank.communication)} in MPI`,
        ),
        piece(i, 0, rank.work, "blue"),
        piece(i, rank.work, rank.work + rank.communication, "orange"),
      ),
    ),
    label(PLOT.left, 12, "start", "■ work", { style: "fill: var(--blue)" }),
    label(PLOT.left + 60, 12, "start", "■ communication", { style: "fill: var(--orange)" }),
  );
}

function communicationMatrix({ block, cells }) {
  const SIDE = 320,
    LEFT = 64,
    TOP = 8;
  const blocks = Math.ceil(data.job.size / block),
    unit = SIDE / blocks;
  const most = largest(cells.map((cell) => cell[2]));
  const ranks = (i) =>
    block > 1 ? `ranks ${i * block}–${Math.min((i + 1) * block, data.job.size) - 1}` : `rank ${i}`;
  const marks = [];
  for (let i = 0; i < blocks; i += Math.ceil(blocks / 8)) {
    marks.push(label(LEFT + (i + 0.5) * unit, TOP + SIDE + 15, "middle", String(i * block)));
    marks.push(label(LEFT - 6, TOP + (i + 0.5) * unit + 4, "end", String(i * block)));
  }
  return svg(
    "svg",
    { class: "matrix", viewBox: "0 0 400 366", role: "img", "aria-label": "Communication matrix" },
    svg("rect", { class: "grid", x: LEFT, y: TOP, width: SIDE, height: SIDE }),
    cells.map(([from, to, size, messages]) =>
      svg(
        "rect",
        {
          class: "blue",
          x: LEFT + to * unit,
          y: TOP + from * unit,
          width: unit,
          height: unit,
          "fill-opacity": 0.15 + 0.85 * Math.sqrt(size / (most || 1)),
        },
        tooltip(`${ranks(from)} to ${ranks(to)}: ${bytes(size)} in ${plural(messages, "message")}`),
      ),
    ),
    marks,
    label(LEFT + SIDE / 2, 362, "middle", `receiver (the strongest colour is ${bytes(most)})`),
    label(0, 0, "middle", "sender", { transform: `translate(12 ${TOP + SIDE / 2}) rotate(-90)` }),
  );
}

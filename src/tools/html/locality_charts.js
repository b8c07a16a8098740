// The charts of one locality: its miss ratio by cache size, and its histogram of reuse distance.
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
  const steps = roundSteps(largest([...memory.reuse, memory.beyond]));
  const x = scale(FIRST_SIZE - 1, last + 2, PLOT.left, PLOT.right);
  const y = scale(0, steps.at(-1), PLOT.bottom, PLOT.top);
  const bins = [
    ...memory.reuse.map((share, k) => ({ size: FIRST_SIZE + k, share })),
    { size: last + 2, share: memory.beyond, isBeyond: true },
  ].filter(({ share }) => share > 0);
  const reach = ({ size, isBeyond }) => (isBeyond ? "no cache" : bytes(2 ** size));
  const marks = bins.map((bin) => {
    const height = bin.share > 0.00005 ? Math.max(PLOT.bottom - y(bin.share), 1) : 0;
    const column = { x: x(bin.size - 1) + 1, width: x(1) - x(0) - 2 };
    const colour = bin.isBeyond ? "orange" : "blue";
    return {
      element: svg(
        "g",
        {},
        svg("rect", { class: "target", ...column, y: PLOT.top, height: PLOT.bottom - PLOT.top }),
        svg("rect", { class: colour, ...column, y: PLOT.bottom - height, height }),
      ),
      text: bin.isBeyond
        ? `${percent(bin.share)} of accesses are first touches, or farther than was measured`
        : `${percent(bin.share)} of accesses first hit in a cache of ${reach(bin)}`,
    };
  });
  const drawing = axes(
    PLOT,
    "data touched between two uses of a cache line",
    steps.map((step) => [y(step), axisPercent(step)]),
    [...sizeMarks(x, last - 1), [x(last + 1.5), "beyond"]],
    cacheMarks(x),
    marks.map((mark) => mark.element),
  );
  const first = indexOfLargest(bins.map((bin) => bin.share));
  return [
    inspectable("Histogram of reuse distance", drawing, marks, { first }),
    valuesTable(bins, [
      { ...numberColumn("first hit in", "size", String), cell: reach },
      numberColumn("share of accesses", "share", percent),
    ]),
  ];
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
  const marks = data.caches.map((cache) => {
    const { value, low, high } = memory.miss_ratio[cacheName(cache)];
    const at = x(Math.log2(cache.bytes));
    const element = svg(
      "g",
      {},
      svg("rect", {
        class: "target",
        x: at - 12,
        width: 24,
        y: PLOT.top,
        height: PLOT.bottom - PLOT.top,
      }),
      !memory.too_short &&
        svg("line", { class: "interval", x1: at, x2: at, y1: y(low), y2: y(high) }),
      svg("circle", { class: "orange", cx: at, cy: y(value), r: 3.5 }),
    );
    const figure = percent(value) + (memory.too_short ? "?" : "");
    return {
      element,
      text: `${figure} of accesses miss ${cacheName(cache)}, ${bytes(cache.bytes)}`,
    };
  });
  const drawing = axes(
    PLOT,
    "size of the cache",
    [0, -1, -2, -3, FLOOR].map((e) => [
      exponent(e),
      (e === FLOOR ? "≤" : "") + axisPercent(10 ** e),
    ]),
    sizeMarks(x, last),
    cacheMarks(x),
    svg("polyline", { class: "curve", points: points.join(" ") }),
    marks.map((mark) => mark.element),
  );
  return inspectable("Miss ratio curve", drawing, marks);
}

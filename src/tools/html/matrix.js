// The bytes that each rank sent to each other rank. In a large job, a square is a block of ranks.
function communicationMatrix({ block, cells }) {
  const SIDE = 320,
    LEFT = 64,
    TOP = 8;
  const blocks = Math.ceil(data.job.size / block),
    unit = SIDE / blocks;
  const pairs = cells.map(([from, to, size, messages]) => ({ from, to, size, messages }));
  const most = largest(pairs.map((pair) => pair.size));
  const ranks = (i) =>
    block > 1 ? `ranks ${i * block}–${Math.min((i + 1) * block, data.job.size) - 1}` : `rank ${i}`;
  const labels = [];
  for (let i = 0; i < blocks; i += Math.ceil(blocks / 8)) {
    labels.push(label(LEFT + (i + 0.5) * unit, TOP + SIDE + 15, "middle", String(i * block)));
    labels.push(label(LEFT - 6, TOP + (i + 0.5) * unit + 4, "end", String(i * block)));
  }
  const marks = pairs.map(({ from, to, size, messages }) => ({
    element: svg("rect", {
      class: "blue",
      x: LEFT + to * unit,
      y: TOP + from * unit,
      width: unit,
      height: unit,
      "fill-opacity": 0.15 + 0.85 * Math.sqrt(size / (most || 1)),
    }),
    text: `From ${ranks(from)} to ${ranks(to)}: ${bytes(size)} in ${plural(messages, "message")}`,
  }));
  const drawing = svg(
    "svg",
    { class: "matrix", viewBox: "0 0 400 366" },
    svg("rect", { class: "grid", x: LEFT, y: TOP, width: SIDE, height: SIDE }),
    marks.map((mark) => mark.element),
    labels,
    label(LEFT + SIDE / 2, 362, "middle", `receiver (the strongest colour is ${bytes(most)})`),
    label(0, 0, "middle", "sender", { transform: `translate(12 ${TOP + SIDE / 2}) rotate(-90)` }),
  );

  // The pairs are in reading order. Up and down go to the nearest square of the next filled row.
  function move(index, key) {
    const step = ARROW_STEPS[key];
    if (key === "ArrowLeft" || key === "ArrowRight") return index + step;
    const { from, to } = pairs[index];
    const distance = (pair) =>
      step * (pair.from - from) > 0
        ? blocks * Math.abs(pair.from - from) + Math.abs(pair.to - to)
        : Infinity;
    const nearest = (best, pair, i) => (distance(pair) < distance(pairs[best]) ? i : best);
    return pairs.reduce(nearest, index);
  }

  const first = indexOfLargest(pairs.map((pair) => pair.size));
  const size = numberColumn("bytes", "size", bytes);
  return [
    inspectable("Communication matrix", drawing, marks, { first, move }),
    valuesTable(sortRows(pairs, size, -1), [
      numberColumn("sender", "from", ranks),
      numberColumn("receiver", "to", ranks),
      size,
      numberColumn("messages", "messages", count),
    ]),
  ];
}

// The loops, and the roofline that sets each beside the machine's ceilings.
const loopText = (loop) =>
  loop.file && loop.last_line > loop.line
    ? `${lineText(loop)}-${loop.last_line} in ${loop.function}`
    : spotText(loop);
const flopRate = (loop) => (loop.flops > 0 && loop.cpu_s > 0 ? loop.flops / loop.cpu_s : undefined);
const rateText = (rate) => `${count(rate)}flop/s`.replace(/(\d)f/, "$1 f");
const widthText = (bits) => (bits > 64 ? `${bits} bits` : "scalar");
const limitText = (loop) => (loop.bound ? `${loop.bound} (${loop.limit})` : undefined);

// A loop is placed by its traffic at the level that limits it, so that it lies under that roof.
function trafficOf(loop) {
  return loop.traffic?.find(({ level }) => level === loop.limit) ?? loop.traffic?.[0];
}

function loopMark(loop, x, y) {
  const traffic = trafficOf(loop);
  const intensity = loop.flops / traffic.bytes;
  const limit = loop.bound
    ? `; limited by ${limitText(loop)}, at ${percent(loop.ceiling_share)} of that ceiling`
    : "";
  const perByte = Number.isFinite(intensity)
    ? `${Number(intensity.toPrecision(2))} for each byte from ${traffic.level}`
    : "with no access";
  return {
    element: svg("circle", {
      class: "orange loop",
      cx: x(intensity),
      cy: y(flopRate(loop)),
      r: 3.5 + 9 * Math.sqrt(loop.time_share),
    }),
    text: `${loopText(loop)}: ${rateText(flopRate(loop))}${loop.too_short ? "?" : ""}, ${perByte}${limit}`,
  };
}

function roofline({ arithmetic, levels }, loops) {
  const plot = { width: 720, height: 340, left: 84, right: 706, top: 12, bottom: 300 };
  // Powers of ten, for the operations per byte. A loop outside them is drawn at the edge.
  const [LEAST, MOST] = [-3, 2];
  const peak = largest(arithmetic.map((roof) => roof.flops_per_s));
  const rates = loops.map(flopRate);
  const top = Math.log10(largest([peak, ...rates])) + 0.3;
  const bottom = Math.floor(Math.log10(Math.min(peak / 100, ...rates)) - 0.1);
  const across = scale(LEAST, MOST, plot.left, plot.right);
  const up = scale(bottom, top, plot.bottom, plot.top);
  const x = (intensity) => across(Math.min(Math.max(Math.log10(intensity), LEAST), MOST));
  const y = (rate) => up(Math.log10(rate));
  const powers = (low, high) =>
    Array.from({ length: Math.floor(high) - low + 1 }, (_, i) => 10 ** (low + i));
  const roof = (x1, y1, x2, y2) => svg("line", { class: "roof", x1, y1, x2, y2 });

  const fastest = largest(levels.map((level) => level.bytes_per_s));
  const flat = arithmetic.map(({ vector_bits: bits, flops_per_s: rate }) => [
    roof(x(rate / fastest), y(rate), plot.right, y(rate)),
    label(plot.right, y(rate) - 3, "end", `${widthText(bits)}: ${rateText(rate)}`),
  ]);
  const sloped = levels.map(({ bytes_per_s: bandwidth }) => {
    const start = Math.max(10 ** LEAST, 10 ** bottom / bandwidth);
    return roof(x(start), y(start * bandwidth), x(peak / bandwidth), y(peak));
  });
  const marks = loops.map((loop) => loopMark(loop, x, y));
  const drawing = axes(
    plot,
    "floating-point operations for each byte",
    powers(bottom, top).map((rate) => [y(rate), rateText(rate).replace(/^[\d.]+/, Number)]),
    powers(LEAST, MOST).map((intensity) => [
      x(intensity),
      String(Number(intensity.toPrecision(1))),
    ]),
    flat,
    sloped,
    marks.map((mark) => mark.element),
  );
  drawing.classList.add("roofline");
  const bandwidths = levels.map(
    (level) => `${level.level} ${threeDigits(level.bytes_per_s / 1e9)} GB/s`,
  );
  return [
    inspectable("Roofline", drawing, marks),
    hint(
      "Each dot is a loop, with an area by its time. The lines are what one thread can reach in double " +
        `precision; the sloping ones are, from the left, ${bandwidths.join(", ")}. A loop that is ` +
        "close under its line gains only by doing less.",
    ),
  ];
}

const doubtedCount = (loop, text) => doubted(loop.too_short, text);
const LOOP_COLUMNS = [
  { ...numberColumn("time", "time_share", percent, "Without its inner loops"), bar: true },
  { title: "limited by", value: limitText },
  { ...numberColumn("of that ceiling", "ceiling_share", percent), cell: doubtedCount },
  { title: "speed", value: flopRate, format: rateText, cell: doubtedCount },
  numberColumn("vectors", "vector_bits", widthText),
  { ...numberColumn("trips", "trips", count), cell: doubtedCount },
  { ...sparseColumn("loaded and stored", "bytes", bytes), cell: doubtedCount },
];

DETAILS.loops = (loop) => {
  const within = ({ file, line }) =>
    file === loop.file && line >= loop.line && line <= loop.last_line;
  const parts = data.lines.filter(within).map(partOfLine);
  const traffic = [
    { title: "level", value: (row) => row.level },
    {
      ...numberColumn("predicted traffic", "bytes", bytes),
      cell: (_, text) => doubtedCount(loop, text),
    },
  ];
  return [
    `Loop at ${loopText(loop)}`,
    table([loop], LOOP_COLUMNS),
    loop.traffic && titled("Data that it moves", table(loop.traffic, traffic)),
    annotatedSource(parts.length > 0 ? parts : [{ file: loop.file, line: loop.line }]),
  ];
};

function loopsSection() {
  // Smaller loops would hide the ones that matter.
  const LEAST_DRAWN_SHARE = 0.01;
  const drawn = data.loops.filter((loop) => flopRate(loop) && loop.time_share >= LEAST_DRAWN_SHARE);
  const name = {
    title: "loop",
    value: loopText,
    cell: (loop, text) => detailsLink("loops", loop, text),
  };
  return (
    data.loops.length > 0 && [
      data.work.caveat && html("p", {}, data.work.caveat),
      listTable("loops", [name, ...LOOP_COLUMNS]),
      data.ceilings && drawn.length > 0 && titled("Roofline", roofline(data.ceilings, drawn)),
    ]
  );
}

// What all charts share: axes, and ways to read their values by mouse, touch and keyboard.
const PLOT = { width: 540, height: 240, left: 54, right: 526, top: 22, bottom: 200 };

const label = (x, y, anchor, text, extra = {}) =>
  svg("text", { x, y, "text-anchor": anchor, ...extra }, text);
const scale = (low, high, from, to) => (value) =>
  from + ((value - low) / (high - low)) * (to - from);

// Round values from 0 to at least `most`.
function roundSteps(most) {
  const power = 10 ** Math.floor(Math.log10((most || 1) / 4));
  const step = power * [1, 2, 2.5, 5, 10].find((m) => 4 * m * power >= (most || 1) * 0.999);
  return Array.from({ length: Math.ceil(((most || 1) * 0.999) / step) + 1 }, (_, i) => i * step);
}

// `rows` and `columns` are the axes' marks, as [position, text].
function axes(plot, caption, rows, columns, ...marks) {
  return svg(
    "svg",
    { viewBox: `0 0 ${plot.width} ${plot.height}` },
    rows.map(([y, text]) => [
      svg("line", { class: "grid", x1: plot.left, x2: plot.right, y1: y, y2: y }),
      label(plot.left - 6, y + 4, "end", text),
    ]),
    columns.map(([x, text]) => label(x, plot.bottom + 16, "middle", text)),
    label((plot.left + plot.right) / 2, plot.height - 4, "middle", caption),
    marks,
  );
}

const axisPercent = (share) => `${Number((100 * share).toPrecision(3))}%`;
const axisSeconds = (value) => seconds(value).replace(/^[\d.]+/, Number);

const legend = (entries) =>
  html(
    "p",
    { class: "legend hint" },
    entries.map(([colour, text]) => html("span", {}, html("i", { class: colour }), text)),
  );

// The values of a chart as a table, which is made only if the reader asks for it.
function valuesTable(rows, columns) {
  const toggle = () => box.children.length === 1 && box.append(table(rows, columns, { shown: 32 }));
  const box = html("details", { toggle }, html("summary", { class: "hint" }, "Show the values"));
  return box;
}

const ARROW_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

// Makes a drawing one stop for the Tab key, with a line below it that describes the mark under the
// pointer, or the one chosen with the arrow keys. A mark is {element, text}. The line starts with
// marks[first], and move(index, key) may give the arrows another meaning than previous and next.
function inspectable(name, drawing, marks, { first = 0, move } = {}) {
  const readout = html("p", { class: "readout hint", "aria-live": "polite" });
  const indexes = new Map(marks.map((mark, index) => [mark.element, index]));
  let chosen = first;

  function choose(index) {
    if (!marks[index]) return;
    marks[chosen].element.classList.remove("chosen");
    marks[index].element.classList.add("chosen");
    readout.textContent = marks[index].text;
    chosen = index;
  }

  function keydown(event) {
    const ends = { Home: 0, End: marks.length - 1 };
    if (event.key in ends) choose(ends[event.key]);
    else if (event.key in ARROW_STEPS)
      choose(move ? move(chosen, event.key) : chosen + ARROW_STEPS[event.key]);
    else return;
    event.preventDefault();
  }

  const point = ({ target }) => choose(indexes.get(target) ?? indexes.get(target.parentNode));
  choose(first);
  const attributes = { class: "chart", tabindex: 0, role: "img", keydown, pointerover: point };
  attributes["aria-label"] = `${name}. The arrow keys read its values.`;
  return html("figure", {}, html("div", attributes, drawing), readout);
}

const indexOfLargest = (values) => Math.max(values.indexOf(largest(values)), 0);

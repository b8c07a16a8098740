// Sortable tables. A column is {title, value, format, cell, bar, help}: value(row) is what it sorts
// by, a format makes it a column of numbers, and cell(row, text) replaces the plain text. Columns
// without any value are left out.
const isKnown = (value) => value !== undefined && value !== null && !Number.isNaN(value);

function tableCell(column, row) {
  const value = column.value(row);
  const attributes = { class: column.format && "number" };
  if (!isKnown(value)) return html("td", attributes);
  if (column.bar) {
    attributes.class = "number bar";
    attributes.style = `--share: ${100 * Math.min(value, 1)}%`;
  }
  const plain = column.format ? column.format(value) : String(value);
  return html("td", attributes, column.cell ? column.cell(row, plain) : wrappable(plain));
}

// Numbers within a text, as in "heat.c:9" and "heat.c:10", are compared as numbers.
const compareTexts = new Intl.Collator("en", { numeric: true }).compare;
const compare = (a, b) => (typeof a === "string" ? compareTexts(a, b) : a - b);

function sortRows(rows, column, sign) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  const known = keyed.filter(({ key }) => isKnown(key));
  known.sort((a, b) => sign * compare(a.key, b.key));
  return known.concat(keyed.filter(({ key }) => !isKnown(key))).map(({ row }) => row);
}

// `total` counts the rows that were left out of the page too.
function table(rows, allColumns, { shown = 10, total = rows.length } = {}) {
  const columns = allColumns.filter((column) => rows.some((row) => isKnown(column.value(row))));
  const body = html("tbody");
  const tally = html("span");
  const more = button("Show more", showMore);
  const footer = html("div", { class: "more hint", tabindex: -1 }, tally, more);

  function draw() {
    const drawn = rows.slice(0, shown);
    body.replaceChildren(
      ...drawn.map((row) =>
        html(
          "tr",
          {},
          columns.map((column) => tableCell(column, row)),
        ),
      ),
    );
    more.hidden = rows.length <= shown;
    tally.replaceChildren();
    if (total > drawn.length) tally.append(`${drawn.length} of ${total.toLocaleString("en")}. `);
    if (total > drawn.length && more.hidden) tally.append("memtrace report --json has the rest.");
  }

  function showMore() {
    shown += Math.min(3 * shown, 500);
    draw();
    if (more.hidden) footer.focus();
  }

  function sortBy(column, header) {
    const before = header.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : Boolean(column.format);
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", descending ? "descending" : "ascending");
    rows = sortRows(rows, column, descending ? -1 : 1);
    draw();
  }

  const headers = columns.map((column) => {
    const attributes = { class: column.format && "number", title: column.help };
    const header = html("th", attributes, html("button", {}, column.title));
    header.addEventListener("click", () => sortBy(column, header));
    return header;
  });
  draw();
  const grid = html(
    "table",
    { class: columns.length < 6 ? "narrow" : undefined },
    html("thead", {}, html("tr", {}, headers)),
    body,
  );
  return html("div", {}, html("div", { class: "scroll" }, grid), footer);
}

// A table of one of the report's lists, or false if that is empty.
const listTable = (name, columns, rows = data[name]) =>
  rows.length > 0 &&
  table(rows, columns, { total: data.counts[name] - data[name].length + rows.length });

const numberColumn = (title, member, format, help) => ({
  title,
  help,
  value: (row) => row[member],
  format,
});

// The same, but a zero is left blank, and so is a column of zeros.
const sparseColumn = (title, member, format, help) => ({
  ...numberColumn(title, member, format, help),
  value: (row) => row[member] || undefined,
});

const spreadColumns = (member, format) =>
  [
    ["least on a rank", "min"],
    ["mean per rank", "avg"],
    ["most on a rank", "max"],
  ].map(([title, key]) => ({ title, value: (row) => row[member][key], format }));

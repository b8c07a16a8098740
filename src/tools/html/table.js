// Sortable tables. A column is {title, value, format, cell, bar, help}: value(row) is what it sorts
// by, and a format makes it a column of numbers. Columns without any value are left out.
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
  return html("td", attributes, column.cell ? column.cell(row, plain) : plain);
}

function sortRows(rows, column, sign) {
  const keyed = rows.map((row) => ({ row, key: column.value(row) }));
  const known = keyed.filter(({ key }) => isKnown(key));
  known.sort((a, b) => sign * (a.key < b.key ? -1 : a.key > b.key ? 1 : 0));
  return known.concat(keyed.filter(({ key }) => !isKnown(key))).map(({ row }) => row);
}

// `total` counts the rows that were left out of the page too.
function table(rows, allColumns, { shown = 10, total = rows.length } = {}) {
  const columns = allColumns.filter((column) => rows.some((row) => isKnown(column.value(row))));
  const body = html("tbody");
  const footer = html("div", { class: "more hint" });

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
    footer.replaceChildren();
    if (total > drawn.length) footer.append(`${drawn.length} of ${total.toLocaleString("en")}. `);
    if (rows.length > shown) footer.append(link("Show more", showMore));
    else if (total > shown) footer.append("memtrace report --json has the rest.");
  }

  function showMore() {
    shown += Math.min(3 * shown, 500);
    draw();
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

// Building the page. Strings only ever become text nodes, so users' names cannot become markup.
const data = JSON.parse(document.getElementById("data").textContent);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child));
  return element;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const hint = (...children) => html("p", { class: "hint" }, children);
const link = (text, click) => html("button", { class: "link", click }, text);
const titled = (title, ...children) => html("div", {}, html("h3", {}, title), children);
const sideBySide = (...children) => html("div", { class: "pair" }, children);

function showDialog(title, ...children) {
  document.querySelector("dialog")?.remove();
  const dialog = html(
    "dialog",
    { click: (event) => event.target === dialog && isOutside(dialog, event) && dialog.close() },
    html("button", { class: "link close", click: () => dialog.close() }, "Close"),
    html("h2", {}, title),
    children,
  );
  document.body.append(dialog);
  dialog.showModal();
}

function isOutside(element, { clientX: x, clientY: y }) {
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

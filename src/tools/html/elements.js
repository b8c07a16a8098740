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
const button = (text, click) => html("button", { class: "link", click }, text);
const titled = (title, ...children) => html("div", {}, html("h3", {}, title), children);
const sideBySide = (...children) => html("div", { class: "pair" }, children);
const subsection = (title, content) => content && titled(title, content);

// A long name may wrap between its parts, but never within one.
const wrappable = (name) =>
  name.length < 30 ? name : name.split(/(?<=::|[/,(<])/).map((part) => [part, html("wbr")]);

// A figure that rests on too little evidence is marked with "?".
const doubted = (isDoubtful, text) =>
  isDoubtful
    ? html("span", { class: "doubtful", title: "Seen too seldom to be sure" }, `${text}?`)
    : text;

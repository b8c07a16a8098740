// The dialog of details. Each has an address, such as #functions/3/relax: the list, the row's place
// in it, and its name for the reader. So it can be linked and reloaded, and Back closes it.

// For each list, a function from a row to the dialog's title and contents.
const DETAILS = {};

function detailsLink(list, row, text) {
  const address = `#${list}/${data[list].indexOf(row)}/${text.slice(0, 40).replace(/[^\w.:]+/g, "-")}`;
  return html("a", { href: address }, wrappable(text));
}

// The name, as a link if the page has the details of a row that is called so.
function linkByName(list, name) {
  const row = data[list].find((candidate) => candidate.name === name);
  return row ? detailsLink(list, row, name) : wrappable(name);
}

function addressedDetails() {
  const [list, index] = location.hash.slice(1).split("/");
  const row = Object.hasOwn(DETAILS, list) && /^\d+$/.test(index) && data[list][index];
  return row && DETAILS[list](row);
}

function isOutside(element, { clientX: x, clientY: y }) {
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

function startDialog() {
  const dialog = html("dialog", { "aria-labelledby": "dialog-title" });
  let opener;

  // history.state.steps counts the dialogs that were opened one from another since the plain page.
  // It is 0 if the reader arrived at a dialog's address, so that there is nothing to go back to.
  let steps = 0;

  function leave() {
    if (steps > 0) return history.go(-steps);
    history.replaceState(null, "", location.href.split("#")[0]);
    follow(false);
  }

  function follow(isFromPage) {
    const details = addressedDetails();
    if (!details) {
      steps = 0;
      if (!dialog.open) return;
      dialog.close();
      setTimeout(() => opener?.focus({ preventScroll: true }));
      return;
    }
    const isCounted = isFromPage && (steps > 0 || !dialog.open);
    steps = history.state?.steps ?? (isCounted ? steps + 1 : 0);
    history.replaceState({ steps }, "");
    const [title, ...contents] = details;
    const close = html("button", { class: "link close", click: leave }, "Close");
    dialog.replaceChildren();
    fill(dialog, {}, [close, html("h2", { id: "dialog-title" }, wrappable(title)), contents]);
    if (!dialog.open) dialog.showModal();
    dialog.scrollTop = 0;
    close.focus();
  }

  addEventListener("click", (event) => {
    if (!dialog.open) opener = event.target.closest("a");
    else if (event.target === dialog && isOutside(dialog, event)) leave();
  });
  dialog.addEventListener("cancel", (event) => {
    event.preventDefault();
    leave();
  });
  addEventListener("hashchange", () => follow(true));
  document.body.append(dialog);
  follow(false);
}

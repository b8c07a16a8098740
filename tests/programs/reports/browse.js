// Runs at the end of the made-up job's HTML report, uses it as a reader would, and adds a verdict.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => document.querySelector(selector).textContent;
  const click = (selector, words) =>
    all(selector)
      .find((e) => e.textContent.includes(words))
      .click();
  const checks = {
    "findings come first": () => text("section h3").startsWith("A stride wastes"),
    "users' text is text": () =>
      !document.getElementById("x") && text("#regions").includes("<b id=x>"),
    "the caches are marked": () => text("#memory svg").includes("L2 1 MiB"),
    "the matrix is drawn": () => all(".matrix rect").length > 128,
    "the slow rank stands out": () => text("#ranks svg").includes("rank 7: 8.96 s"),
    "call paths are drawn": () => all(".flames div").length === 3,
    "no figure is broken": () =>
      !/NaN|undefined|Infinity/.test(document.querySelector("main").innerHTML),
    "few elements are made": () => all("*").length < 5000,
    "a title sorts all rows, both ways": () => {
      click("#ranks th", "rank");
      const first = text("#ranks td");
      click("#ranks th", "rank");
      return first === "9999" && text("#ranks td") === "0";
    },
    "more rows can be shown": () => {
      click("#ranks button", "Show more");
      return all("#ranks tbody tr").length === 24;
    },
    "a function opens its own curve and lines": () => {
      click("#functions td button", "(walk)");
      return (
        text("dialog[open] h2") === "Function (walk)" &&
        all("dialog .curve").length === 1 &&
        text("dialog circle") === "100%"
      );
    },
    "an object opens its lines": () => {
      click("#objects td button", "array");
      return text("dialog[open]").includes("(walk)");
    },
    "a region opens too": () => {
      click("#regions td button", "größe");
      return text("dialog[open] h2").includes("script><b id=x>");
    },
  };
  const failed = Object.keys(checks).filter((name) => {
    try {
      return !checks[name]();
    } catch {
      return true;
    }
  });
  const verdict = document.createElement("output");
  verdict.textContent = failed.length ? `failed: ${failed.join("; ")}` : "passed";
  addEventListener("load", () => document.body.append(verdict));
}

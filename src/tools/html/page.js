// The page's sections, in order. One that has nothing to show is left out.
function methodSection() {
  const samples = `Time: ${plural(data.job.samples, "sample")} of the program counter.`;
  return [
    html("p", { class: "method" }, `${samples}\n${data.sampling_text}`),
    hint(
      'Miss ratios are predictions. A "?" marks a figure that was seen too seldom to be sure. ' +
        `memtrace ${data.job.version}.`,
    ),
  ];
}

function drawPage() {
  const sections = [
    ["Stopped", stopsSection],
    ["Findings", findingsSection],
    ["Timeline", timelineSection],
    ["Loops", loopsSection],
    ["Functions", functionsSection],
    ["Source", sourceSection],
    ["Ranks", ranksSection],
    ["MPI", mpiSection],
    ["Regions", regionsSection],
    ["Heap", heapSection],
    ["Memory", memorySection],
    ["Objects", objectsSection],
    ["Sharing", sharingSection],
    ["Counters", countersSection],
    ["Method", methodSection],
  ]
    .map(([title, draw]) => ({ title, id: title.toLowerCase(), content: [draw()].flat(Infinity) }))
    .filter(({ content }) => content.some((child) => child));
  const links = sections.map(({ id, title }) => html("a", { href: `#${id}` }, title));
  document.title = `${baseName(data.job.executable)}, job ${data.job.id} – memtrace`;
  document.body.append(
    html("nav", {}, html("b", {}, "memtrace"), links),
    html(
      "main",
      {},
      header(),
      sections.map(({ id, title, content }) =>
        html("section", { id, class: "card" }, html("h2", {}, title), content),
      ),
    ),
  );
}

drawPage();
startDialog();

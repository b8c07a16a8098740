// The first screen: the job, what limits the report, the verdict, and the findings.
const wholePercent = (share) => `${Math.round(100 * share)}%`;

function header() {
  const { job } = data;
  const started = new Date(1000 * job.started).toISOString().slice(0, 16).replace("T", " ");
  const size = job.uses_mpi
    ? `${plural(job.size, "rank")} on ${plural(job.hosts, "host")}`
    : job.size > 1
      ? `${job.size} processes`
      : "one process";
  const alarm = (lead, text) => html("p", { class: "alarm" }, html("b", {}, lead), text);
  const meanTime = sum(ranks.map((rank) => rank.work + rank.communication)) / ranks.length;
  return html(
    "header",
    {},
    hint(`Job ${job.id}, started ${started} UTC: ${size}, ${seconds(job.elapsed_s)}`),
    html("h1", {}, job.title),
    !data.complete && alarm("This record is incomplete. ", data.gaps.join(" ")),
    data.warnings.map((warning) => alarm("Warning. ", warning)),
    html(
      "div",
      { class: "card" },
      html("p", { class: "verdict" }, wrappable(data.verdict.sentence)),
      data.time && divisionBar(data.time, meanTime),
    ),
  );
}

function objectKindText(name) {
  const texts = { heap: "the array allocated at ", static: "the variable ", stack: "the " };
  return texts[data.objects.find((object) => object.name === name)?.kind] ?? "";
}

const placeText = (place) => [
  place.file && [html("code", {}, lineText(place)), " in "],
  linkByName("functions", place.function),
];

function findingCard(finding) {
  const { cause, gain } = finding;
  const where = cause.function && [
    placeText(cause),
    finding.object && [
      `, on ${objectKindText(finding.object)}`,
      linkByName("objects", finding.object),
    ],
    finding.function &&
      spotText(finding) !== spotText(cause) && ["; the time is lost at ", placeText(finding)],
  ];
  const size = gain
    ? [
        html("b", {}, wholePercent(gain.value)),
        "estimated gain",
        html("br"),
        `(${Math.round(100 * gain.low)} to ${wholePercent(gain.high)})`,
      ]
    : [html("b", {}, wholePercent(finding.share)), "of the run"];
  const doubt =
    finding.tentative &&
    html("span", { class: "hint" }, " (tentative: seen too seldom to be sure)");
  return html(
    "article",
    { class: "finding" },
    html("div", { class: "share hint" }, size),
    html(
      "div",
      {},
      html("h3", {}, finding.title, doubt),
      html("p", {}, where),
      listing(cause.file, [partAt(cause)], 2),
      html("p", {}, finding.evidence),
      html("p", {}, html("b", {}, "Remedy. "), finding.remedy),
    ),
  );
}

function findingsSection() {
  if (data.findings.length > 0) return data.findings.map(findingCard);
  return [data.verdict.ruled_out, data.verdict.not_judged].map(
    (text) => text && html("p", {}, text),
  );
}

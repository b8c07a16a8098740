// The sections on the ranks and on their MPI calls.
function efficiencyText(balance) {
  const factors = isKnown(balance.serialisation_efficiency)
    ? `serialisation ${percent(balance.serialisation_efficiency)} × transfer ${percent(balance.transfer_efficiency)}`
    : `communication efficiency ${percent(balance.communication_efficiency)}`;
  return `Parallel efficiency ${percent(balance.parallel_efficiency)} = load balance ${percent(balance.load_balance)} × ${factors}.`;
}

function ranksSection() {
  if (data.job.size < 2) return false;
  const work = numberColumn("work", "work", seconds, "All of its time outside communication");
  const columns = [
    numberColumn("rank", "rank", String),
    { title: "host", value: (rank) => rank.host },
    work,
    ...(data.time
      ? TIME_PARTS.map(({ key, name }) => sparseColumn(name, key, seconds))
      : [numberColumn("communication", "communication", seconds)]),
    sparseColumn("MPI-IO", "io", seconds),
    { title: "peak memory", value: (rank) => 1024 * rank.kib || undefined, format: bytes },
  ];
  return [
    data.balance && html("p", {}, efficiencyText(data.balance)),
    sideBySide(
      titled("Time by rank", rankChart()),
      data.matrix.cells.length > 0
        ? titled("Bytes sent, point to point", communicationMatrix(data.matrix))
        : html("div"),
    ),
    titled("The busiest ranks", table(sortRows(ranks, work, -1), columns, { shown: 6 })),
  ];
}

const ROUTINE_COLUMN = { title: "routine", value: (row) => row.routine };
const CALL_SIZE_COLUMN = {
  title: "size per call",
  value: (row) => row.bytes / row.calls || undefined,
  format: bytes,
};
const CALL_COLUMNS = [
  { ...numberColumn("time", "share", percent, "Share of all ranks' time"), bar: true },
  {
    title: "of it waiting",
    help: "The part in which a rank that the call needs had not reached its side of it",
    value: (row) =>
      isKnown(row.wait_s) ? Math.min(row.wait_s / (row.time_s.avg * row.ranks), 1) : undefined,
    format: percent,
  },
  numberColumn("calls", "calls", count),
  CALL_SIZE_COLUMN,
  numberColumn("ranks", "ranks", String),
  ...spreadColumns("time_s", seconds),
  numberColumn("that rank", "max_rank", String),
];

DETAILS.mpi_sites = (site) => [
  `${site.routine} at ${spotText(site)}`,
  table([site], CALL_COLUMNS),
  listing(site.file, [{ line: site.line }]) ?? hint("Its source is not at hand."),
];

function mpiSection() {
  const site = {
    title: "called from",
    value: spotText,
    cell: (row, text) => detailsLink("mpi_sites", row, text),
  };
  const causes = [
    { title: "source line", value: spotText },
    { title: "doing", value: (cause) => cause.doing },
    numberColumn("waits caused, all ranks", "caused_wait_s", seconds),
  ];
  const time = numberColumn("time, all ranks", "time_s", seconds);
  const inRegions = [
    { title: "region", value: (row) => row.name },
    ROUTINE_COLUMN,
    time,
    numberColumn("calls", "calls", count),
    CALL_SIZE_COLUMN,
  ];
  return [
    listTable("mpi_routines", [ROUTINE_COLUMN, ...CALL_COLUMNS]),
    data.waits?.causes.length > 0 &&
      titled("What the late ranks were doing", table(data.waits.causes, causes, { shown: 5 })),
    subsection("Call sites", listTable("mpi_sites", [ROUTINE_COLUMN, site, ...CALL_COLUMNS])),
    subsection(
      "By region",
      listTable("mpi_regions", inRegions, sortRows(data.mpi_regions, time, -1)),
    ),
  ];
}

// Where each rank stood when a signal ended the job.
function stopsSection() {
  const awaited = ({ waits_for: listed, waits_for_count: all, any_sender: any }) => {
    if (any) return "any sender";
    if (!all) return undefined;
    return `${all > 1 ? "ranks" : "rank"} ${listed.join(", ")}${all > listed.length ? ` and ${all - listed.length} more` : ""}`;
  };
  const columns = [
    numberColumn("rank", "rank", String),
    { title: "stood in", value: (stop) => stop.routine ?? "its own code" },
    { title: "at", value: spotText },
    numberColumn("for", "for_s", seconds),
    { title: "waiting for", value: awaited },
  ];
  return data.stops?.length > 0 && table(data.stops, columns);
}

// The sections on data: accesses, objects, sharing between threads, and the heap.
function memorySection() {
  const end = (title, member) => ({
    title,
    value: (pair) => spotText(pair[member]),
    cell: (pair, text) => [
      wrappable(text),
      pair[member].callers &&
        hint(wrappable(`called from ${pair[member].callers.split(" < ")[0]}`)),
    ],
  });
  const pairs = [
    end("used by", "use"),
    end("reused by", "reuse"),
    OBJECT_COLUMN,
    numberColumn("reuses, roughly", "reuses", count),
    numberColumn("distance", "distance_bytes", bytes),
  ];
  const latency = [
    { title: "served by", value: (row) => row.level },
    numberColumn("NUMA node", "node", String),
    numberColumn("samples", "samples", count),
    { title: "mean cycles", value: (row) => row.cycles / row.samples, format: count },
  ];
  return [
    data.memory.accesses > 0 && localityCharts(data.memory),
    data.pairs.length > 0 &&
      titled("Far reuse", table(data.pairs, pairs, { shown: 4, total: data.counts.pairs })),
    subsection("Measured load latency", listTable("latency", latency)),
  ];
}

function objectsSection() {
  return listTable("objects", [
    nameColumn("object", "objects"),
    { title: "kind", value: (row) => row.kind },
    sparseColumn("size", "bytes", bytes, "The most that one rank held"),
    ...LOCALITY_COLUMNS,
  ]);
}

function sharedCaches({ threads, ranks: ofRanks }) {
  const bounds = [
    numberColumn("size of the shared cache", "bytes", bytes),
    numberColumn("miss ratio, at least", "low", percent),
    numberColumn("at most", "high", percent),
  ];
  return [
    ofRanks &&
      html(
        "p",
        {},
        `${plural(ofRanks.ranks, "rank")} share ${plural(ofRanks.caches, `L${ofRanks.level} cache`)} of ${bytes(ofRanks.bytes)}. `,
        `A predicted ${percent(ofRanks.together)} of their accesses miss it, and ${percent(ofRanks.alone)} would if each had it alone.`,
      ),
    threads && [
      html("p", {}, "Predicted for a cache that the threads of one rank share:"),
      table(threads.miss_ratios, bounds),
    ],
  ];
}

function sharingSection() {
  // The text report doubts an estimate from fewer samples too.
  const FEWEST_SAMPLES = 16;
  const columns = [
    { title: "source line", value: spotText },
    OBJECT_COLUMN,
    { title: "written by", value: (row) => spotText(row.writer) },
    { title: "kind", value: (row) => `${row.kind} sharing` },
    {
      ...numberColumn("invalidations, estimated", "invalidations", count),
      cell: (row, text) => doubted(row.samples < FEWEST_SAMPLES, text),
    },
    numberColumn("seen", "observed", count),
  ];
  const caches = data.shared_caches;
  return [
    data.sharing.length > 0 &&
      hint(
        "In false sharing, threads write different bytes of one cache line, and padding parts " +
          "them. In true sharing, one thread uses the very bytes that another wrote.",
      ),
    listTable("sharing", columns),
    (caches.threads || caches.ranks) && titled("Shared caches", sharedCaches(caches)),
  ];
}

function heapSection() {
  const { heap } = data;
  if (!heap) return false;
  const where = { title: "allocated at", value: (site) => spotText(site) ?? site.name };
  const size = {
    ...numberColumn("size", "bytes", bytes),
    cell: (site, text) => (site.estimated ? `about ${text}` : text),
  };
  const blocks = numberColumn("blocks", "blocks", count);
  const share = {
    title: "share of the peak",
    value: (site) => site.bytes / heap.peak_bytes,
    format: percent,
    bar: true,
  };
  const some = (rows, columns, shown) => rows.length > 0 && table(rows, columns, { shown });
  const error = heap.peak_error_bytes > 0 ? ` ± ${bytes(heap.peak_error_bytes)}` : "";
  return [
    html(
      "p",
      {},
      `The heap was largest on rank ${heap.rank}, after ${seconds(heap.peak_s)}: ${bytes(heap.peak_bytes)}${error}. `,
      heap.mpi_bytes > 0 && `The MPI library held ${bytes(heap.mpi_bytes)} then.`,
    ),
    some(heap.sites, [where, share, size, blocks], 8),
    sideBySide(
      subsection("Never freed", some(heap.never_freed, [where, size, blocks], 4)),
      subsection(
        "Allocating most often",
        some(
          heap.most_frequent,
          [where, numberColumn("allocations, estimated", "allocations", count)],
          4,
        ),
      ),
    ),
  ];
}

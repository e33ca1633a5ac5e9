/* The tables: top functions, counts and recordings. */

/**
 * @template Row
 * @typedef {{heading: Child, kind?: string, isSorted?: boolean, cell: (row: Row) => Child}} Column
 */

const FIRST_FUNCTIONS = 20;
const MOST_FUNCTIONS = 100;
const NOT_KNOWN = "–";

/**
 * @template Row
 * @param {Row[]} rows @param {Column<Row>[]} columns
 */
function table(rows, columns) {
  const headings = columns.map(({ heading, kind = "", isSorted }) =>
    html("th", { class: kind, ...(isSorted ? { "aria-sort": "descending" } : {}) }, heading));
  const lines = rows.map((row) => html("tr", {},
    ...columns.map(({ kind = "", cell }) => html("td", { class: kind }, cell(row)))));
  return html("table", {},
    html("thead", {}, html("tr", {}, ...headings)), filled(html("tbody", {}), {}, lines));
}

/** @param {number} share */
function meter(share) {
  return html("span", { class: "meter", style: `--share: ${100 * share}%` }, formatShare(share));
}

/**
 * As stacks/functions.sql names it in the flame graph.
 * @param {FunctionRow} row
 */
function nameInFlame(row) {
  if (row.function !== "[unknown]") return row.function;
  return /^\[.*\]$/.test(row.dso) ? row.dso : `[${row.dso}]`;
}

/** @param {FunctionRow} row */
function shownName({ short_name: name, local_to: path }) {
  return path ? `${name} (${path.split("/").slice(-2).join("/")})` : name;
}

/**
 * @param {SampledEvent} event @param {(name: string) => void} find
 * @param {"self" | "total"} order
 */
function showFunctions(event, find, order = "self", limit = FIRST_FUNCTIONS) {
  const body = byId("functions-body");
  const rows = [...(event.functions || [])]
    .sort((a, b) => b[order] - a[order]).slice(0, MOST_FUNCTIONS);
  if (!rows.length) {
    body.replaceChildren(caption("There are no functions to rank."));
    return;
  }
  /** @param {"self" | "total"} key @param {string} title @returns {Column<FunctionRow>[]} */
  const weightColumns = (key, title) => [
    {
      heading: button("plain", title, () => showFunctions(event, find, key, limit)),
      kind: "number",
      isSorted: key === order,
      cell: (row) => formatWeight(row[key], event.is_ns),
    },
    { heading: "Share", kind: "number", cell: (row) => meter(row[key] / event.flame.total) },
  ];
  body.replaceChildren(table(rows.slice(0, limit), [
    {
      heading: "Function",
      kind: "name",
      cell: (row) => Object.assign(button("plain", shownName(row), () => find(nameInFlame(row))),
        { title: row.function }),
    },
    { heading: "Binary", kind: "quiet", cell: (row) => row.dso },
    ...weightColumns("self", "Self"),
    ...weightColumns("total", "Total"),
    { heading: "Samples", kind: "number", cell: (row) => WHOLE.format(row.samples) },
  ]));
  if (rows.length > limit) {
    body.append(button("more", `Show the top ${rows.length}`,
      () => showFunctions(event, find, order, MOST_FUNCTIONS)));
  }
}

/** @param {Report} report */
function showCounts(report) {
  /** @type {Column<Count>[]} */
  const columns = [
    { heading: "Event", kind: "name", cell: (row) => row.event },
    {
      heading: "Count per run",
      kind: "number",
      cell: ({ count, is_ns }) => (count === null ? "not counted" : formatWeight(count, !!is_ns)),
    },
    {
      heading: "Counted for",
      kind: "number",
      cell: (row) => (row.running_share === null ? NOT_KNOWN : formatShare(row.running_share)),
    },
    { heading: "Runs", kind: "number", cell: (row) => WHOLE.format(row.runs) },
  ];
  if (report.recordings.length > 1) {
    columns.unshift({ heading: "Recording", cell: (r) => recordingName(report, r.recording_id) });
  }
  byId("counts").hidden = !report.counts.length;
  byId("counts-body").append(table(report.counts, columns));
  if (report.counts.some((row) => row.count && row.running_share !== 1)) {
    byId("counts-body").append(caption(
      "Counts are scaled up for time without a counter, but not for time on other core types."));
  }
}

/** @param {Report} report */
function showRecordings({ recordings }) {
  if (recordings.length < 2) return;
  byId("recordings").hidden = false;
  byId("recordings-body").append(table(recordings, [
    { heading: "Id", cell: (row) => `${row.id}` },
    { heading: "File", kind: "name", cell: (row) => row.name },
    { heading: "Host", cell: (row) => row.host || NOT_KNOWN },
    { heading: "Kernel", cell: (row) => row.kernel || NOT_KNOWN },
    {
      heading: "Duration",
      kind: "number",
      cell: (row) => (row.duration_ns === null ? NOT_KNOWN : formatTime(row.duration_ns)),
    },
    { heading: "Samples", kind: "number", cell: (row) => WHOLE.format(row.samples) },
    { heading: "Lost", kind: "number", cell: (row) => WHOLE.format(row.lost) },
    { heading: "Throttles", kind: "number", cell: (row) => WHOLE.format(row.throttles) },
  ]));
}

/* Tables, and the one of the recordings. */

/**
 * @template Row
 * @typedef {{heading: Child, kind?: string, isSorted?: boolean, cell: (row: Row) => Child}} Column
 */

const NOT_KNOWN = "–";

/** @param {?number} value */
function formatKnown(value, isTime = false) {
  return value === null ? NOT_KNOWN : formatWeight(value, isTime);
}

/**
 * @template Row
 * @param {Row[]} rows @param {(Column<Row> | false)[]} wanted @param {(row: Row) => string} kindOf
 */
function table(rows, wanted, kindOf = () => "") {
  const columns = wanted.flatMap((column) => (column ? [column] : []));
  const headings = columns.map(({ heading, kind = "", isSorted }) =>
    html("th", { class: kind, ...(isSorted ? { "aria-sort": "descending" } : {}) }, heading));
  const lines = rows.map((row) => html("tr", { class: kindOf(row) },
    ...columns.map(({ kind = "", cell }) => html("td", { class: kind }, cell(row)))));
  return html("table", {},
    html("thead", {}, html("tr", {}, ...headings)), filled(html("tbody", {}), {}, lines));
}

/** @param {number} share */
function meter(share) {
  return html("span", { class: "meter", style: `--share: ${100 * share}%` }, formatShare(share));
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
    { heading: "Duration", kind: "number", cell: (row) => formatKnown(row.duration_ns, true) },
    { heading: "Samples", kind: "number", cell: (row) => WHOLE.format(row.samples) },
    { heading: "Lost", kind: "number", cell: (row) => formatKnown(row.lost) },
    { heading: "Throttles", kind: "number", cell: (row) => formatKnown(row.throttles) },
  ]));
}

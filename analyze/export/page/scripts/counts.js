/* What a `stat` recording counted. */

/** @param {Count} row */
function formatMean({ count, is_ns: isNs, is_filtered_out: isFilteredOut }) {
  if (count === null) return isFilteredOut ? "no reading passes the filters" : "not counted";
  return isNs || count >= 1000 ? formatWeight(count, Boolean(isNs)) : ROUNDED.format(count);
}

/** @param {Report} report */
function showCounts(report) {
  const { counts } = report;
  byId("counts").hidden = !counts.length;
  showDoubts("counts-doubts", report.findings
    .filter(({ severity, recording_id: id }) =>
      severity !== "info" && counts.some((row) => row.recording_id === id))
    .map((finding) => ({ ...finding, is_error: Number(finding.severity === "error") })));
  byId("counts-body").append(table(counts, [
    report.recordings.length > 1 &&
      { heading: "Recording", cell: (row) => recordingName(report, row.recording_id) },
    { heading: "Event", kind: "name", cell: (row) => row.event },
    { heading: "Count per run", kind: "number", cell: formatMean },
    counts.some((row) => row.runs > 1) && {
      heading: "Standard deviation",
      kind: "number",
      cell: ({ count, deviation }) =>
        (count && deviation !== null ? `± ${formatShare(deviation / count)}` : NOT_KNOWN),
    },
    Boolean(report.filters) && {
      heading: "Covers",
      kind: "number",
      cell: ({ from_ns: from, to_ns: to }) =>
        (from === null || to === null ? NOT_KNOWN : `${formatTime(from)} to ${formatTime(to)}`),
    },
    {
      heading: "Counted for",
      kind: "number",
      cell: (row) => (row.running_share === null ? NOT_KNOWN : formatShare(row.running_share)),
    },
    { heading: "Runs", kind: "number", cell: (row) => WHOLE.format(row.runs) },
  ]));
  const isScaled = counts.some((row) => row.count && row.running_share !== 1);
  byId("counts-body").append(caption([
    isScaled && "Counts are scaled up for time without a counter, but not for time on other " +
      "core types.",
    isScaled && counts.some((row) => row.is_part) && "A part is scaled as its whole run is.",
    report.filters && `Exported with ${report.filters}. Counts can be narrowed only by CPU, and ` +
      "to whole intervals of time.",
  ].filter(Boolean).join(" ")));
}

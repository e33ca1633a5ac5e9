/* The top functions of the selection, and one function's callers, callees and lines. */

const FIRST_FUNCTIONS = 15;
const FIRST_NEIGHBOURS = 6;

/**
 * Its name, which chooses it and brings its boxes into view.
 * @param {Scene} scene @param {string} list @param {number} label
 */
function functionButton({ names }, list, label) {
  const { name, shown, binary } = names.labels[label];
  if (!binary) return shown;
  const element = button(`${list} ${label}`, "plain", shown, () => {
    go({ chosen: [label], zoom: [], search: "" });
    byId("flame").scrollIntoView({ block: "nearest" });
  });
  element.title = name;
  return element;
}

/**
 * Half the 95% interval of a function's own share, as in top_error.sql.
 * @param {Sums} sums @returns {(row: FunctionRow) => number}
 */
function errorsOf(sums) {
  /** @param {FunctionRow} row */
  const square = ({ self, samples }) => (samples ? (self * self) / samples : 0);
  const squares = [...sums.functions().values()].reduce((sum, row) => sum + square(row), 0);
  return (row) => {
    const share = row.self / sums.weight;
    const spread = Math.max(0, square(row) * (1 - 2 * share) + squares * share ** 2);
    return (1.96 * Math.sqrt(spread / sums.weight ** 2 + 0.96 / sums.samples ** 2)) /
      (1 + 3.84 / sums.samples);
  };
}

/** @param {Scene} scene */
function showFunctions(scene) {
  const { view, sums, profile, names } = scene;
  const [order, next] = /** @type {("self" | "total")[]} */ (
    view.byTotal ? ["total", "self"] : ["self", "total"]);
  const rows = [...sums.functions().values()].filter(({ label }) => names.labels[label].binary)
    .sort((a, b) => b[order] - a[order] || b[next] - a[next] || a.label - b.label);
  const { shown, more } = firstRows(view, "functions", rows, FIRST_FUNCTIONS);
  const whole = sums.inFunctions();
  const errorOf = errorsOf(sums);
  /** @param {"self" | "total"} key @param {string} title @returns {Column<FunctionRow>[]} */
  const weightColumns = (key, title) => [
    {
      heading: button(`sort ${key}`, "plain", title, () => go({ byTotal: key === "total" })),
      kind: "number",
      isSorted: key === order,
      cell: (row) => sums.bound(row.label, key) + profile.format(row[key]),
    },
    { heading: "Share", kind: "number", cell: (row) => meter(row[key] / whole) },
  ];
  showDoubts("functions-doubts", doubtsOf(scene));
  byId("functions-body").replaceChildren(!rows.length ? caption("There are no functions to rank.")
    : table(shown, [
      { heading: "Function", kind: "name", cell: (row) => functionButton(scene, "top", row.label) },
      { heading: "Binary", kind: "quiet", cell: (row) => names.labels[row.label].binary },
      ...weightColumns("self", "Self"),
      isEstimate(sums) && {
        heading: html("span", { title: "Half the 95% interval of the share, in points" }, "Error"),
        kind: "number",
        cell: (row) => `± ${(100 * errorOf(row)).toFixed(1)}`,
      },
      ...weightColumns("total", "Total"),
      profile.about.label !== "folded" && {
        heading: profile.about.label === "off-cpu" ? "Waits" : "Samples",
        kind: "number",
        cell: (row) => WHOLE.format(row.samples),
      },
    ], (row) => (row.label === scene.chosen ? "chosen" : "")), ...more);
  if (whole < sums.weight) {
    byId("functions-body").append(caption(`${sums.withShare(sums.weight - whole)} has no stack, ` +
      "and so counts for no function. The shares are of the rest."));
  }
}

/**
 * @param {Scene} scene @param {string} heading @param {Ranked[]} rows
 * @param {(key: number) => Child} nameOf @param {string} prefix
 */
function rankedList({ view, sums, profile }, heading, rows, nameOf, prefix) {
  const { shown, more } = firstRows(view, heading, rows, FIRST_NEIGHBOURS);
  return html("div", { class: "narrow" }, table(shown, [
    { heading, kind: "name", cell: (row) => nameOf(row.key) },
    { heading: "Weight", kind: "number", cell: (row) => prefix + profile.format(row.weight) },
    { heading: "Share", kind: "number", cell: (row) => meter(row.weight / sums.inFunctions()) },
  ]), ...(rows.length ? more : [caption("None in the selection.")]));
}

/** @param {Names} names @param {number} line */
function lineName(names, line) {
  const { file, number } = names.placeOf(line);
  return !file ? "no line information"
    : html("span", { title: file }, `${file.split("/").pop()}:${number || "?"}`);
}

/** @param {Scene} scene */
function showFunction(scene) {
  const { chosen, names, sums } = scene;
  byId("function").hidden = chosen === undefined;
  if (chosen === undefined) return;
  const { self, total } = sums.functions().get(chosen) || { self: 0, total: 0 };
  const { shown, name } = names.labels[chosen];
  const whole = sums.inFunctions();
  /** @param {"callers" | "callees"} side @param {string} heading */
  const neighbours = (side, heading) => rankedList(scene, heading, sums.neighbours(chosen, side),
    (label) => functionButton(scene, side, label), sums.bound(chosen, "calls"));
  byId("function").replaceChildren(
    html("div", { class: "heading" },
      html("h3", { title: name }, shown),
      html("span", { class: "quiet" }, `${originOf(names.labels[chosen])} · ` +
        `self ${sums.bound(chosen, "self")}${sums.withShare(self, whole)} · ` +
        `total ${sums.bound(chosen, "total")}${sums.withShare(total, whole)}`),
      button("close", "", "Close", () => go({ chosen: [] }))),
    neighbours("callers", "Callers"),
    neighbours("callees", "Callees"),
    rankedList(scene, "Lines", sums.lines(chosen), (line) => lineName(names, line),
      sums.bound(chosen, "lines")));
}

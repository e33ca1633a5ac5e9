/* All that the reader has chosen. It lives in the address, so links, reloads and Back keep it. */

/**
 * @typedef {object} View
 * @property {string} weight a profile's label
 * @property {number[]} time the selection's two ends in ns, or none
 * @property {number[]} range the same for what the timeline covers
 * @property {number[]} threads
 * @property {number[]} zoom the labels down to a box
 * @property {number[]} chosen one function's label, or none
 * @property {string} search
 * @property {string} compare "share", "off", or "" for weights
 * @property {string} span kind and name
 * @property {boolean} inverted
 * @property {boolean} swapped the base gives the widths
 * @property {boolean} heat
 * @property {boolean} byTotal
 * @property {string} more the lists that are shown at length, between commas
 */

/** @returns {View} */
function viewInAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @param {keyof View} key */
  const text = (key) => fields.get(key) || "";
  /** @param {keyof View} key */
  const numbers = (key) => text(key).split("_").filter(Boolean).map(Number).filter(Number.isFinite);
  return {
    weight: text("weight"), time: numbers("time"), range: numbers("range"),
    threads: numbers("threads"), zoom: numbers("zoom"), chosen: numbers("chosen"),
    search: text("search"), compare: text("compare"), span: text("span"), more: text("more"),
    inverted: fields.has("inverted"), swapped: fields.has("swapped"), heat: fields.has("heat"),
    byTotal: fields.has("byTotal"),
  };
}

/** @param {View} view */
function addressOf(view) {
  const fields = new URLSearchParams();
  for (const [key, value] of Object.entries(view)) {
    const text = Array.isArray(value) ? value.join("_") : `${value || ""}`;
    if (text) fields.set(key, text);
  }
  return `#${fields}`;
}

/** @param {number[]} ends @returns {?Stretch} */
function stretchOf([from, to]) {
  return from < to ? { from, to } : null;
}

/** Steps of one kind that follow each other, such as the letters of a search, are undone as one. */
let lastKindOfStep = "";

/** @param {Partial<View>} changes */
function go(changes, kindOfStep = "") {
  const before = viewInAddress();
  const address = addressOf({ ...before, ...changes });
  const isSameStep = kindOfStep && kindOfStep === lastKindOfStep;
  if (address !== addressOf(before)) {
    history[isSameStep ? "replaceState" : "pushState"](null, "", address);
    lastKindOfStep = kindOfStep;
  }
  dispatchEvent(new Event("view"));
}

/** @param {() => void} show */
function onView(show) {
  addEventListener("view", show);
  addEventListener("popstate", () => {
    lastKindOfStep = "";
    show();
  });
}

/**
 * The first rows of a list, and a button for the rest.
 * @template Row
 * @param {View} view @param {string} list @param {Row[]} rows @param {number} few
 */
function firstRows(view, list, rows, few, most = 200) {
  const others = view.more.split(",").filter((each) => each && each !== list);
  const isLong = view.more.split(",").includes(list);
  // A list of just `most` rows may have been cut already.
  const count = rows.length < most ? `all ${rows.length}`
    : `the first ${most}${rows.length > most ? ` of ${WHOLE.format(rows.length)}` : ""}`;
  const toggle = button(`more ${list}`, "more", isLong ? "Show fewer" : `Show ${count}`,
    () => go({ more: (isLong ? others : [...others, list]).join(",") }));
  return { shown: rows.slice(0, isLong ? most : few), more: rows.length > few ? [toggle] : [] };
}

/**
 * The view, and what follows from it. Every part of the page draws itself from this.
 * @typedef {object} Scene
 * @property {Report} report
 * @property {Names} names
 * @property {View} view
 * @property {Profile} profile
 * @property {Sums} sums of the selection
 * @property {?Sums} base while the two are compared
 * @property {?Stretch} time the selection, in whole ticks
 * @property {?Stretch} range what the timeline covers; null if nothing has a time
 * @property {number[]} threads
 * @property {Set<?number>} recordings those that have this weight
 * @property {Loss[]} losses theirs
 * @property {number | undefined} chosen
 */

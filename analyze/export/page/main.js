/* Puts the page together, and keeps it in step with the chosen event, the width and the theme. */

/** @param {Report} report */
function showSamples(report) {
  const pickers = [...document.querySelectorAll("select")];
  /** @type {FlameView} */
  let flame;

  /** @param {number} position */
  function choose(position) {
    const event = report.events[position];
    for (const picker of pickers) picker.selectedIndex = position;
    showTimeline(report, event);
    flame = new FlameView(event, new Set(report.kernel_binaries.map(({ name }) => name)));
    showFunctions(event, (name) => flame.find(name));
  }

  for (const picker of pickers) {
    picker.append(...report.events.map((event) => html("option", {}, event.label)));
    picker.addEventListener("change", () => choose(picker.selectedIndex));
  }
  showGroups(report);
  choose(0);

  // Unlike the window's resize event, this also notices a scroll bar that appears. It watches
  // the footer because drawing does not change the footer's size.
  new ResizeObserver(() => {
    showTimeline(report, flame.event);
    showGroups(report);
    flame.refresh();
  }).observe(byId("footer"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => flame.refresh());
}

/** @param {Report} report */
function showReport(report) {
  showHeader(report);
  showVerdict(report);
  showScope(report);
  showRecordings(report);
  showCounts(report);
  byId("footer").textContent =
    `Made by pconv ${report.version}. This page is one file, and uses no network.`;
  if (report.events.length) showSamples(report);
  else for (const section of document.querySelectorAll(".sampled")) section.remove();
}

showReport(JSON.parse(byId("data").textContent || ""));

/* Choosing time with the pointer or the keyboard, and showing the choice. */

const LEAST_DRAG = 3;
const KEY_STEPS = 20;

/** @param {?Stretch} stretch */
function selectTime(stretch, kindOfStep = "") {
  go({ time: stretch ? [Math.round(stretch.from), Math.round(stretch.to)] : [] }, kindOfStep);
}

/**
 * Dragging selects all that the pointer passes, and a click selects everything again.
 * @param {HTMLElement} element @param {(pointer: MouseEvent) => Stretch} stretchAt
 * @param {(stretch: Stretch) => void} preview
 */
function onDrag(element, stretchAt, preview) {
  element.onpointerdown = (down) => {
    if (down.button) return;
    const start = stretchAt(down);
    /** @type {?Stretch} */
    let dragged = null;
    element.setPointerCapture(down.pointerId);
    element.onpointermove = (move) => {
      const distance = Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY);
      if (!dragged && distance < LEAST_DRAG) return;
      const { from, to } = stretchAt(move);
      dragged = { from: Math.min(start.from, from), to: Math.max(start.to, to) };
      preview(dragged);
    };
    element.onpointerup = element.onpointercancel = ({ type }) => {
      element.onpointermove = element.onpointerup = element.onpointercancel = null;
      if (type === "pointerup") selectTime(dragged);
      else go({});
    };
  };
}

/** @param {KeyboardEvent} press @param {Scene} scene */
function moveTimeByKey(press, { time, range, profile }) {
  const direction = ["ArrowLeft", "", "ArrowRight"].indexOf(press.key) - 1;
  if (press.key === "Escape") selectTime(null);
  if (!range || Math.abs(direction) !== 1 || press.altKey || press.metaKey) return;
  press.preventDefault();
  const { from: first, step, count } = profile.series.buckets(range, KEY_STEPS);
  if (!time) {
    const from = direction > 0 ? first : first + (count - 1) * step;
    selectTime({ from, to: from + step }, "time by key");
    return;
  }
  const shift = direction * Math.min(step, time.to - time.from);
  const moved = { from: time.from + (press.shiftKey ? 0 : shift), to: time.to + shift };
  if (press.shiftKey && moved.to <= moved.from) moved.to = (time.from + time.to) / 2;
  if (moved.to > range.from && moved.from < range.to) selectTime(moved, "time by key");
}

/**
 * Fades what lies outside a stretch, in each element of the class "veil" that shares the plot's
 * axis, and marks its edges.
 * @param {Plot} plot @param {?Stretch} stretch
 */
function showVeils(plot, stretch) {
  const [from, to] = stretch ? [plot.x(stretch.from), plot.x(stretch.to)] : [0, 0];
  /** @param {number} top @param {number} bottom */
  const shapes = (top, bottom) => (!stretch ? [] : [
    svg("path", {
      class: "veil",
      d: `M${plot.left} ${top}H${from}V${bottom}H${plot.left}z` +
        `M${to} ${top}H${plot.right + 1}V${bottom}H${to}z`,
    }),
    svg("path", { class: "edge", d: `M${from} ${top}V${bottom}M${to} ${top}V${bottom}` }),
  ]);
  plot.foreground.replaceChildren(...shapes(plot.top, plot.bottom));
  for (const cover of byId("lanes").querySelectorAll("svg")) {
    cover.replaceChildren(...shapes(0, LANE_HEIGHT));
  }
}

/** @param {Scene} scene */
function showTimeFields({ time, range }) {
  const [from, to] = ["from", "to"].map((id) => /** @type {HTMLInputElement} */ (byId(id)));
  from.value = time ? `${time.from / 1e9}` : "";
  to.value = time ? `${time.to / 1e9}` : "";
  from.disabled = to.disabled = !range;
  from.onchange = to.onchange = ({ target }) => {
    if (!range) return;
    // An end that passes the other one opens that, so that either can be typed first.
    if (from.valueAsNumber >= to.valueAsNumber) (target === from ? to : from).value = "";
    const start = from.value ? from.valueAsNumber * 1e9 : range.from;
    const end = to.value ? to.valueAsNumber * 1e9 : range.to;
    selectTime(from.value || to.value ? stretchOf([start, end]) : null);
  };
}

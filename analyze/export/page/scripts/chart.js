/* A plot with labelled axes, which the timeline, the heat map and the groups draw on. */

/** @typedef {{from: number, to: number, isTime: boolean, title: string}} Axis */

const PLOT_MARGIN = { top: 26, right: 16, bottom: 40, left: 46 };
const PIXELS_PER_TICK = { x: 90, y: 26 };

/**
 * The least of 1, 2, 5, 10... that is at least `rough`.
 * @param {number} rough
 */
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
  return power * ([1, 2, 5].find((step) => step * power >= rough) || 10);
}

/** @param {Axis} axis */
function unitOf({ from, to, isTime }) {
  return unitFor(Math.max(-from, to), isTime);
}

/** @param {Axis} axis @param {number} step */
function ticksOf(axis, step) {
  const first = Math.ceil(axis.from / step);
  const length = Math.floor(axis.to / step) - first + 1;
  const unit = unitOf(axis);
  const decimals = Math.max(0, Math.ceil(Math.log10(unit.size / step)));
  return Array.from({ length }, (_, i) => {
    const value = (first + i) * step;
    return { value, text: (value / unit.size).toFixed(decimals) };
  });
}

/** @param {Axis} axis */
function axisTitle(axis) {
  return `${axis.title} (${unitOf(axis).name})`;
}

class Plot {
  /** @param {number} width @param {number} height @param {Axis} xAxis @param {Axis} yAxis */
  constructor(width, height, xAxis, yAxis, left = PLOT_MARGIN.left) {
    this.left = left;
    this.right = Math.max(this.left + PIXELS_PER_TICK.x, width - PLOT_MARGIN.right);
    this.top = PLOT_MARGIN.top;
    this.bottom = height - PLOT_MARGIN.bottom;
    const yStep = roundStep((yAxis.to * PIXELS_PER_TICK.y) / (this.bottom - this.top));
    this.xAxis = { ...xAxis, to: Math.max(xAxis.to, xAxis.from + 1) };
    this.yAxis = { ...yAxis, to: Math.max(yStep, yAxis.to) };
    this.element = svg("svg", { width, height, role: "img", "aria-label": yAxis.title });
    this.background = this.element.appendChild(svg("g", {}));
    this.foreground = this.element.appendChild(svg("g", {}));
    this.drawYAxis(yStep);
    this.drawXAxis();
  }

  /** @param {string} tag @param {Attributes} attributes @param {Child[]} rest */
  add(tag, attributes, ...rest) {
    return this.element.insertBefore(svg(tag, attributes, ...rest), this.foreground);
  }

  /** @param {number} value */
  x(value) {
    const share = (value - this.xAxis.from) / (this.xAxis.to - this.xAxis.from);
    return this.left + Math.max(0, Math.min(1, share)) * (this.right - this.left);
  }

  /** @param {number} value */
  y(value) {
    return this.bottom - Math.max(0, value / this.yAxis.to) * (this.bottom - this.top);
  }

  /** @param {number} step */
  drawYAxis(step) {
    for (const { value, text } of ticksOf(this.yAxis, step)) {
      const y = Math.round(this.y(value)) + 0.5;
      this.add("path", { class: value ? "grid" : "axis", d: `M${this.left} ${y}H${this.right}` });
      this.add("text", { x: this.left - 8, y: y + 4, "text-anchor": "end" }, text);
    }
    this.add("text", { x: this.left - PLOT_MARGIN.left, y: 12 }, axisTitle(this.yAxis));
  }

  drawXAxis() {
    const length = this.xAxis.to - this.xAxis.from;
    const step = roundStep((length * PIXELS_PER_TICK.x) / (this.right - this.left));
    for (const { value, text } of ticksOf(this.xAxis, step)) {
      const x = Math.round(this.x(value)) + 0.5;
      this.add("path", { class: "axis", d: `M${x} ${this.bottom}v5` });
      this.add("text", { x, y: this.bottom + 18, "text-anchor": "middle" }, text);
    }
    const middle = (this.left + this.right) / 2;
    const place = { x: middle, y: this.bottom + 36, "text-anchor": "middle" };
    this.add("text", place, axisTitle(this.xAxis));
  }

  /**
   * Stretches of x, shaded behind all else.
   * @param {string} kind @param {Band[]} spans
   */
  addBands(kind, spans) {
    const shapes = spans.map(({ from_ns: from, to_ns: to }) => {
      const width = Math.max(1.5, this.x(to) - this.x(from));
      return `M${this.x(from)} ${this.top}h${width}V${this.bottom}h${-width}z`;
    });
    if (spans.length) this.background.append(svg("path", { class: kind, d: shapes.join("") }));
  }

  /**
   * The value of x under the pointer, or at the nearer end.
   * @param {MouseEvent} pointer
   */
  valueAt(pointer) {
    const x = pointer.clientX - this.element.getBoundingClientRect().left;
    const share = (x - this.left) / (this.right - this.left);
    return share >= 1 ? this.xAxis.to
      : this.xAxis.from + Math.max(0, share) * (this.xAxis.to - this.xAxis.from);
  }

  /** @param {(x: number) => string[]} describe the tooltip at a value of x */
  onHover(describe) {
    const cursor = this.add("path", { class: "cursor" });
    this.element.addEventListener("mousemove", (event) => {
      const value = this.valueAt(event);
      cursor.setAttribute("d", `M${this.x(value)} ${this.top}V${this.bottom}`);
      showTooltip(event, describe(value));
    });
    this.element.addEventListener("mouseleave", () => {
      cursor.removeAttribute("d");
      hideTooltip();
    });
  }
}

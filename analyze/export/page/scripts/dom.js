/* Making elements. A string always becomes a text node, so no name is ever read as markup. */

/** @typedef {Node | string} Child */
/** @typedef {Record<string, string | number>} Attributes */

const TOOLTIP_GAP = 14;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @template {Element} E
 * @param {E} element @param {Attributes} attributes @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  for (const child of children) element.append(child);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} rest */
function html(tag, attributes, ...rest) {
  return filled(document.createElement(tag), attributes, rest);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} rest */
function svg(tag, attributes, ...rest) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, rest);
}

/**
 * @param {string} key names it across redraws, for the focus
 * @param {string} className @param {string} text @param {() => void} action
 */
function button(key, className, text, action) {
  const element = html("button", { type: "button", class: className, "data-key": key }, text);
  element.addEventListener("click", action);
  return element;
}

/**
 * Without an action the button looks disabled, but can keep the focus.
 * @param {string} id @param {(() => void) | null | false} action
 */
function setAction(id, action) {
  byId(id).onclick = action || null;
  byId(id).setAttribute("aria-disabled", `${!action}`);
}

/** @param {string} id @param {boolean} isOn @param {() => void} action */
function setToggle(id, isOn, action) {
  byId(id).onclick = action;
  byId(id).setAttribute("aria-pressed", `${isOn}`);
}

/**
 * The focus returns to the button of the same key or, if that is gone, to one near its place.
 * @param {() => void} redraw
 */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  const key = focused && focused.getAttribute("data-key");
  const homes = focused ? [focused.closest("[id]"), focused.closest("section, form")] : [];
  redraw();
  if (!key) return;
  const heirs = homes.flatMap((home) => (home ? [...home.querySelectorAll("button")] : []))
    .filter((each) => each.offsetParent);
  const heir = heirs.find((each) => each.dataset.key === key) || heirs[0];
  if (heir) heir.focus({ preventScroll: true });
}

/**
 * Draws now, and whenever the page's width changes. Drawing does not change the footer's size.
 * @param {() => void} draw
 */
function onEachWidth(draw) {
  draw();
  let width = byId("footer").clientWidth;
  new ResizeObserver(() => {
    if (width !== byId("footer").clientWidth) draw();
    width = byId("footer").clientWidth;
  }).observe(byId("footer"));
}

/** @param {string} property */
function styleValue(property) {
  return getComputedStyle(document.body).getPropertyValue(property).trim();
}

/**
 * Sized in CSS pixels, and sharp on any screen.
 * @param {HTMLCanvasElement} canvas @param {number} width @param {number} height
 */
function clearedCanvas(canvas, width, height) {
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

/** @param {string} text */
function caption(text) {
  return html("p", { class: "caption" }, text);
}

/** @param {Attributes} swatch its attributes @param {Child[]} words */
function legendItem(swatch, ...words) {
  const mark = html("i", swatch);
  mark.classList.add("swatch");
  return html("span", {}, mark, ...words);
}

/**
 * Shows the first line in bold, beside the pointer.
 * @param {{clientX: number, clientY: number}} at @param {string[]} lines
 */
function showTooltip(at, lines) {
  const tip = byId("tooltip");
  tip.replaceChildren(...lines.map((line) => html("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const { width, height } = tip.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - width - TOOLTIP_GAP;
  const fitsBelow = at.clientY + TOOLTIP_GAP + height < window.innerHeight;
  tip.style.left = `${Math.max(0, Math.min(at.clientX + TOOLTIP_GAP, rightmost))}px`;
  tip.style.top = `${at.clientY + (fitsBelow ? TOOLTIP_GAP : -TOOLTIP_GAP - height)}px`;
}

function hideTooltip() {
  byId("tooltip").hidden = true;
}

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

/** @param {string} className @param {string} text @param {() => void} action */
function button(className, text, action) {
  const element = html("button", { type: "button", class: className }, text);
  element.addEventListener("click", action);
  return element;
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
 * @param {MouseEvent} at @param {string[]} lines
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

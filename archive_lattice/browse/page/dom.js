// Building elements. Text always goes in as text nodes, so a file's name can never become markup.

/** @typedef {Node | string | false | 0 | null | undefined} Child A child that is falsy is left out. */
/** @typedef {Child | (Child | Child[])[]} Children */
/** @typedef {string | number | boolean | null | undefined} Value */
/** @typedef {Record<string, Value | Partial<CSSStyleDeclaration> | ((event: never) => unknown)>} Attributes */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const FOCUSABLE = "a[href], button, input, select, summary";

/**
 * An element of index.html, which must be of the given class.
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
export function typedById(id, type) {
  const element = document.getElementById(id);
  if (element instanceof type) return element;
  throw new Error(`The page has no ${type.name} called ${id}.`);
}

/** @param {string} id */
export const byId = (id) => typedById(id, HTMLElement);

/**
 * A new HTML element. Attributes named on… are listeners, and those that are null or false are left out.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Children[]} children
 */
export function el(tag, attributes, ...children) {
  return fill(dress(document.createElement(tag), attributes), ...children);
}

/**
 * A new SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes | null} [attributes]
 * @param {Children[]} children
 */
export function svg(tag, attributes, ...children) {
  return fill(dress(document.createElementNS(SVG_NAMESPACE, tag), attributes), ...children);
}

/**
 * Give an element attributes, as `el` does.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes | null} [attributes]
 */
export function dress(element, attributes) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (typeof value === "function")
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (name === "style") Object.assign(element.style, value);
    else if (value == null || value === false) element.removeAttribute(name);
    else element.setAttribute(name, value === true ? "" : String(value));
  }
  return element;
}

/**
 * Replace an element's children without losing the focus. It goes to the new control with the same
 * data-key, or else to the one in the same position, or else to the surrounding region.
 * @template {Element} T
 * @param {T} element
 * @param {Children[]} children
 */
export function fill(element, ...children) {
  const controls = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll(FOCUSABLE)]);
  const before = element.contains(document.activeElement) ? controls() : [];
  const position = before.findIndex((control) => control.matches(":focus"));
  element.replaceChildren(.../** @type {(Node | string)[]} */ (children.flat(2).filter(Boolean)));
  if (position >= 0) {
    const [after, { key }] = [controls(), before[position].dataset];
    const same = key ? after.find((control) => control.dataset.key === key) : undefined;
    const heir = same ?? after[position] ?? after.at(-1) ?? element.closest("[tabindex]");
    heir?.focus({ preventScroll: true });
  }
  return element;
}

let click = Promise.resolve();

/**
 * Wait while a link or a button is held down. A browser drops the click if a redraw replaces its target,
 * and the press itself often causes one, by taking the focus from a box that has been typed in.
 */
export const afterClick = () => click;

addEventListener("pointerdown", ({ target, button }) => {
  if (button !== 0 || !(target instanceof Element && target.closest("a, button:enabled"))) return;
  click = new Promise((resolve) => {
    for (const end of ["pointerup", "pointercancel", "contextmenu"])
      addEventListener(end, () => setTimeout(resolve), { once: true, capture: true });
  });
});

/**
 * Follow the pointer from a pointerdown until it is lifted, or until the browser takes it for scrolling.
 * @param {PointerEvent} down
 * @param {Partial<Record<"pointermove" | "pointerup" | "pointercancel", (event: PointerEvent) => void>>} listeners
 */
export function drag(down, listeners) {
  if (!down.isPrimary || down.button !== 0) return;
  const target = /** @type {HTMLElement} */ (down.currentTarget);
  const following = new AbortController();
  target.setPointerCapture(down.pointerId);
  for (const [name, listener] of Object.entries(listeners)) {
    target.addEventListener(name, /** @type {EventListener} */ (listener), { signal: following.signal });
  }
  target.addEventListener("lostpointercapture", () => following.abort(), { once: true });
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

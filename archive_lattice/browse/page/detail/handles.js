// The dots over the image that the pointer or the arrow keys move. Coordinates are pixels of the original.

/** @import { Point } from "../types.js" */

import { isLive } from "../catalogue.js";
import { drag, dress, svg } from "../dom.js";
import { plus } from "./geometry.js";
import { viewport } from "./viewport.js";

const RADIUS = 12; // pixels of the screen
const LONG_STEP = 10; // steps by which an arrow key moves a handle with Shift

/** @type {Record<string, Point | undefined>} */
export const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * A handle is never replaced, so that it can keep the focus or the pointer while it moves.
 * @param {object} options
 * @param {string} options.name Its class.
 * @param {string} [options.text] What is written on it.
 * @param {() => Point} options.position
 * @param {(point: Point) => void} options.moveTo
 * @param {() => number} [options.step] How far an arrow key moves it.
 */
export function handle({ name, text, position, moveTo, step = () => 1 }) {
  const element = svg(
    "g",
    { class: `handle ${name}` },
    svg("circle", { r: 2, class: "reach" }),
    svg("circle", { r: text ? 1 : 0.6 }),
    text && svg("text", null, text),
  );
  element.addEventListener("keydown", (event) => {
    const direction = ARROW_KEYS[event.key];
    if (!direction) return;
    event.preventDefault();
    event.stopPropagation();
    moveTo(plus(position(), direction, step() * (event.shiftKey ? LONG_STEP : 1)));
    viewport.reveal(position());
  });
  element.addEventListener("pointerdown", (down) => {
    if (!isLive()) return;
    down.stopPropagation();
    drag(down, { pointermove: (move) => moveTo(viewport.pointAt(move)) });
  });
  element.addEventListener("focus", () => element.matches(":focus-visible") && viewport.reveal(position()));

  /** @param {string | false} label False hides it. */
  function draw(label) {
    dress(element, {
      display: !label && "none",
      transform: label && `translate(${position()}) scale(${RADIUS / viewport.scale()})`,
      tabindex: isLive() && 0,
      role: isLive() && "button",
      "aria-label": isLive() && label && `${label}: drag, or use the arrow keys`,
    });
  }
  return { element, position, moveTo, draw };
}

// One folding section of the filters. It is built once for an edition and then redrawn in place, so that
// counts which arrive late never disturb what someone is typing.

/** @import { Children } from "../dom.js" */
/** @import { Counts } from "../types.js" */

import { el } from "../dom.js";

/** @typedef {{element: HTMLElement, draw: (counts: Counts) => void}} Section */

const folded = new Set(["lattice_class", "mirror"]);

/**
 * @param {string} key
 * @param {Children} title
 * @param {Children[]} body
 */
export function folding(key, title, ...body) {
  const element = el(
    "details",
    { open: !folded.has(key), "data-facet": key },
    el("summary", null, title),
    ...body,
  );
  element.addEventListener("toggle", () => (element.open ? folded.delete(key) : folded.add(key)));
  return element;
}

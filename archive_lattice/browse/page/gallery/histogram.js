// The histogram of BIC ratios. Clicking a bar, or dragging across several, filters by them.

/** @import { Counts } from "../types.js" */
/** @import { Section } from "./section.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { clamp, drag, el } from "../dom.js";
import { words } from "../words.js";

/** @returns {Section} */
export function histogram() {
  const { edges } = catalogue.about;
  const lastBin = edges.length - 2;
  const fillings = edges.slice(1).map(() => el("span"));
  const bars = fillings.map((filling, bin) => el("div", { class: edges[bin] >= 1 && "repeating" }, filling));
  const chart = el("div", { class: "histogram", "aria-hidden": "true", onpointerdown: brush }, bars);

  /** @param {(bin: number) => boolean} isLeftOut */
  function dim(isLeftOut) {
    for (const [bin, bar] of bars.entries()) bar.classList.toggle("left-out", isLeftOut(bin));
  }

  /** The first and last bins are open-ended. */
  function dimByAddress() {
    const least = Number(address.get("min_bic_ratio") || -Infinity);
    const most = Number(address.get("max_bic_ratio") || Infinity);
    dim((bin) => (bin < lastBin && edges[bin + 1] <= least) || (bin > 0 && edges[bin] >= most));
  }

  /** @param {PointerEvent} down */
  function brush(down) {
    const { left, width } = chart.getBoundingClientRect();
    /** @param {PointerEvent} event */
    const binAt = (event) => clamp(Math.floor(((event.clientX - left) / width) * bars.length), 0, lastBin);
    /** @param {PointerEvent} event */
    const span = (event) => [binAt(down), binAt(event)].sort((a, b) => a - b);
    drag(down, {
      pointermove(move) {
        const [first, last] = span(move);
        dim((bin) => bin < first || bin > last);
      },
      pointerup(up) {
        const [first, last] = span(up);
        address.set({
          min_bic_ratio: first > 0 && edges[first],
          max_bic_ratio: last < lastBin && edges[last + 1],
        });
      },
      pointercancel: dimByAddress, // The finger was scrolling the page.
    });
  }

  /** @param {Counts} counts */
  function draw(counts) {
    const heights = new Map(counts.bic_ratio);
    const tallest = Math.max(1, ...heights.values());
    for (const [bin, bar] of bars.entries()) {
      const count = heights.get(bin) ?? 0;
      bar.title = `${edges[bin]} to ${edges[bin + 1]}: ${words.count(count, "image")}`;
      // The square root keeps the tails in view beside a tall peak.
      fillings[bin].style.height = `${count && 4 + 96 * Math.sqrt(count / tallest)}%`;
    }
    dimByAddress();
  }

  const axis = [edges[0]?.toFixed(2), "Repeats are above 1", edges.at(-1)?.toFixed(2)];
  return {
    element: el(
      "div",
      null,
      chart,
      el(
        "p",
        { class: "axis" },
        axis.map((text) => el("span", null, text)),
      ),
    ),
    draw,
  };
}

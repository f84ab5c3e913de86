// The filters that take a least and a greatest number: the repeat's size, the BIC ratio and the confidence.

/** @import { Section } from "./section.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { el } from "../dom.js";
import { lengthIn } from "../lengths.js";
import { histogram } from "./histogram.js";
import { folding } from "./section.js";

const SIDES = { repeat: "Longer side", repeat_width: "Width", repeat_height: "Height" };

/**
 * A box for one filter. It is redrawn when the counts arrive, which may be in the middle of typing.
 * @param {string} name
 * @param {string} label
 * @param {"from" | "to"} end
 */
function bound(name, label, end) {
  const element = el("input", { type: "number", min: 0, step: "any", "aria-label": `${label}, ${end}` });
  const unit = () => (catalogue.about.filters[name].sides ? address.unit() : "");
  /** What the box held when it was last drawn or entered. Anything else is still being typed. */
  let settled = "";
  element.addEventListener("change", () => {
    settled = element.value;
    address.set({ [name]: settled && settled + unit() });
  });

  function draw() {
    const text = address.get(name);
    const wanted = unit() ? String(lengthIn(text, unit()) ?? "") : text;
    element.placeholder = text || end; // A length that cannot be converted still shows, in its own unit.
    if (element.value !== settled || wanted === settled) return;
    element.value = wanted;
    settled = element.value; // The box drops text that is not a number.
  }
  return { element, draw };
}

/**
 * @param {string} measure
 * @param {string} label
 */
function range(measure, label) {
  const ends = [bound(`min_${measure}`, label, "from"), bound(`max_${measure}`, label, "to")];
  return {
    element: el(
      "div",
      { class: "range" },
      el("span", null, label),
      ends.map(({ element }) => element),
    ),
    draw() {
      for (const end of ends) end.draw();
    },
  };
}

/**
 * Choosing a unit changes how lengths are shown, and never which images pass.
 * @returns {Section}
 */
export function sizeSection() {
  const { hasScale } = catalogue.about;
  const ranges = Object.entries(SIDES).map(([measure, label]) => range(measure, label));
  const units = ["cm", "in", "px"].map((unit) =>
    el("button", { value: unit, onclick: () => address.set({ unit }) }, unit),
  );
  return {
    element: folding(
      "size",
      hasScale ? "Repeat size" : "Repeat size in px",
      hasScale && el("div", { class: "switch", role: "group", "aria-label": "Unit" }, units),
      ranges.map(({ element }) => element),
    ),
    draw() {
      for (const button of units) button.ariaPressed = String(button.value === address.unit());
      for (const one of ranges) one.draw();
    },
  };
}

/** @returns {Section} */
export function ratioSection() {
  const parts = [histogram(), range("bic_ratio", "Ratio"), range("confidence", "Confidence")];
  const element = folding(
    "bic_ratio",
    "BIC ratio",
    parts.map((part) => part.element),
  );
  element.hidden = catalogue.about.edges.length < 2;
  return {
    element,
    draw(counts) {
      for (const part of parts) part.draw(counts);
    },
  };
}

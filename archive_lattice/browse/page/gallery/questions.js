// The filters that ask about the object and not its repeat: when it was made, and what its picture shows.

/** @import { Section } from "./section.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { el, fill } from "../dom.js";
import { folding } from "./section.js";

/**
 * Ties some boxes to one part of the address. They are rewritten only when something else changes that part,
 * so typing survives a redraw.
 * @param {string} name
 * @param {(value: string) => void} write
 */
function tied(name, write) {
  /** @type {string | null} */
  let shown = null;
  return {
    /** @param {string} value */
    send(value) {
      shown = value;
      address.set({ [name]: value });
    },
    draw() {
      if (shown !== address.get(name)) write(address.get(name));
      shown = address.get(name);
    },
  };
}

/** @returns {Section} */
export function yearSection() {
  const boxes = ["from", "to"].map((end) =>
    el("input", { type: "number", min: 1, max: 9999, placeholder: end, "aria-label": `Years, ${end}` }),
  );
  const { send, draw } = tied("years", (years) => {
    const [, ...ends] = years.match(/^(\d*)-(\d*)$/) ?? [];
    for (const [index, box] of boxes.entries()) box.value = ends[index] ?? "";
  });
  const range = el("div", { class: "range" }, el("span", null, "Years"), boxes);
  range.addEventListener("change", () => {
    if (!boxes.every((box) => box.reportValidity())) return;
    const years = boxes.map((box) => box.value && String(box.valueAsNumber));
    if (years.every(Boolean)) years.sort((one, other) => Number(one) - Number(other));
    send(years.some(Boolean) ? years.join("-") : "");
  });
  const element = folding("years", "Date", range);
  element.hidden = !catalogue.about.hasYears;
  return { element, draw };
}

/** @returns {Section} */
export function showsSection() {
  const { shows } = catalogue.about;
  const box = el("input", {
    type: "search",
    placeholder: "such as birds",
    "aria-label": "What the picture shows",
  });
  const note = el("p", { class: "note", role: "status" });
  const { send, draw } = tied("shows", (words) => {
    box.value = words;
  });
  box.addEventListener("focus", () => fill(note, shows?.obstacle));
  // New words cost the server a moment, so they are sent when they are whole.
  box.addEventListener("change", () => shows?.obstacle || send(box.value.trim()));
  box.addEventListener("input", () => box.value || send(""));
  const element = folding("shows", "The picture shows", el("div", { class: "question" }, box, note));
  element.hidden = !shows;
  return { element, draw };
}

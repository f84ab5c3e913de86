// A curator gives an image its scale by clicking two points on a ruler and typing the length between them.

/** @import { Details, Point } from "../types.js" */

import { el, fill } from "../dom.js";
import { arrange } from "./relatives.js";
import { stage } from "./stage.js";

/** @param {Details} image */
export function ruler(image) {
  const panel = el("p", { class: "inline-form", id: "ruler", tabindex: -1 });

  function rest() {
    stage.pickEnds(null);
    const forget = () => arrange(image, { action: "ruler" });
    fill(
      panel,
      el("button", { onclick: start }, "Measure a ruler"),
      image.scale_source === "ruler" && el("button", { class: "link", onclick: forget }, "Forget the ruler"),
    );
  }

  const cancel = () => el("button", { class: "link", onclick: rest }, "Cancel");

  function start() {
    stage.pickEnds(askForLength);
    fill(panel, "Click two marks on the ruler, far apart.", cancel());
  }

  /** @param {Point[]} ends */
  function askForLength(ends) {
    const length = el("input", { "aria-label": "The length between them", placeholder: "10 cm" });
    const save = () => arrange(image, { action: "ruler", ends, length: length.value });
    length.addEventListener("keydown", ({ key }) => key === "Enter" && save());
    fill(panel, "That is", length, el("button", { class: "primary", onclick: save }, "Save"), cancel());
    length.focus();
  }

  rest();
  return panel;
}

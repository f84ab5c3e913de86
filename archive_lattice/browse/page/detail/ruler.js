// A curator gives an image its scale by marking two points on a ruler and typing the length between them.

/** @import { Details } from "../types.js" */

import { showAlert } from "../alerts.js";
import { byId, el, fill } from "../dom.js";
import { arrange } from "./relatives.js";
import { review } from "./review.js";
import { span } from "./span.js";
import { viewport } from "./viewport.js";

const GUIDANCE =
  "Click two marks on the ruler, far apart, or move the numbered rings to them with the arrow keys.";

/** @type {((key: string) => boolean) | null} Acts on a key while a ruler is measured, and says if it did. */
let press = null;

// This comes before the dialog's own keys, for which Enter saves a repeat and Escape closes.
addEventListener(
  "keydown",
  (event) => {
    if (span.shape() !== "line" || !press?.(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

/** @param {Details} image */
export function ruler(image) {
  const panel = el("div", { id: "ruler", tabindex: -1 });

  function rest() {
    const forget = () => arrange(image, { action: "ruler" });
    const buttons = [
      el("button", { onclick: start }, "Measure a ruler"),
      image.scale_source === "ruler" && el("button", { class: "link", onclick: forget }, "Forget the ruler"),
    ];
    fill(panel, el("p", { class: "inline-form" }, buttons));
  }

  function cancel() {
    if (span.shape() === "line") span.stop();
    rest();
    panel.querySelector("button")?.focus();
  }

  function start() {
    if (review.hasDraft()) return showAlert("Save or cancel your changes first.");
    const length = el("input", { "aria-label": "The length between them", placeholder: "10 cm" });
    const save = () => arrange(image, { action: "ruler", ends: span.ends(), length: length.value });
    const controls = [
      el("button", { class: "primary", onclick: save }, "Save"),
      el("button", { class: "link", onclick: cancel }, "Cancel"),
    ];
    fill(panel, el("p", null, GUIDANCE), el("p", { class: "inline-form" }, "That is", length, controls));
    press = (key) => {
      if (key === "Escape") cancel();
      else if (key === "Enter" && length.matches(":focus")) save();
      else if (key === "Enter" && byId("view").querySelector(".handle:focus")) length.focus();
      else return false;
      return true;
    };
    if (image.piece && viewport.isAtHome()) viewport.showAll(); // A page's ruler lies beside its pieces.
    span.start("line", undefined, () => length.focus());
    panel.scrollIntoView({ block: "nearest" });
  }

  rest();
  return panel;
}

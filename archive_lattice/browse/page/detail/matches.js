// The images most like the open one.

/** @import { Details, Likeness } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { el, fill } from "../dom.js";
import { LINGERING, messageOf, Outdated, pause } from "../errors.js";
import { matchCards } from "../gallery/cards.js";

/** @type {Likeness[]} */
const LIKENESSES = ["design", "geometry"];
let preferred = LIKENESSES[0];

/** @param {Details} image */
export function matchList(image) {
  const hasCell = ["regular", "deformed"].includes(image.kind);
  const likeness = () => (hasCell ? preferred : "design");
  const list = el("ul", { class: "cards small", id: "matches" });
  const buttons = LIKENESSES.map((by) => {
    const choose = () => {
      preferred = by;
      search();
    };
    return el("button", { value: by, onclick: choose }, `By ${by}`);
  });

  async function search() {
    const by = likeness();
    for (const button of buttons) button.ariaPressed = String(button.value === by);
    await pause(LINGERING);
    if (!list.isConnected) return;
    try {
      const matches = await catalogue.source.similar(image, by);
      if (by === likeness() && list.isConnected) fill(list, matchCards(matches));
    } catch (error) {
      if (error instanceof Outdated) throw error;
      const retry = el("button", { class: "link", onclick: search }, "Try again");
      fill(list, el("li", { class: "error" }, messageOf(error), retry));
    }
  }

  search();
  return [hasCell && el("div", { class: "switch" }, buttons), list];
}

// One image in a list.

/** @import { Card, Likeness, Match } from "../types.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { el } from "../dom.js";
import { words } from "../words.js";

const SAME_DESIGN = 0.35; // Two images that are closer than this nearly always show one design.

/** @param {Card} image */
function badgeOf(image) {
  if (image.status !== "ok") return image.status === "missing" ? "Missing" : "Damaged";
  if (image.review) return image.corrected ? "Corrected" : "Confirmed";
  return image.kind === "deformed" ? "Draped" : null;
}

/**
 * A card is a link, so that it can be opened in another tab.
 * @param {Card} image
 */
export function card(image, caption = words.summary(image)) {
  const isWhole = address.get("show") === "whole";
  const picture = el("img", { alt: "", style: { backgroundColor: (!isWhole && image.ground_colour) || "" } });
  const badge = badgeOf(image);
  catalogue.source.show(picture, isWhole ? "preview" : "thumbnail", image);
  return el(
    "li",
    { "data-path": image.path },
    el(
      "a",
      {
        href: address.after({ open: image.path }),
        title: image.path,
        class: isWhole && "whole",
        "data-key": image.path,
      },
      picture,
      badge && el("span", { class: "badge" }, badge),
      el("strong", null, words.name(image)),
      el("small", null, caption),
    ),
  );
}

/**
 * @param {Match[]} matches
 * @param {Likeness} by
 */
export function matchCards(matches, by) {
  if (!matches.length) return el("li", null, "None.");
  return matches.map((match) =>
    by === "design" && match.distance < SAME_DESIGN ? card(match, "Same design") : card(match),
  );
}

// One image in a list.

/** @import { Card, Match } from "../types.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { el } from "../dom.js";
import { words } from "../words.js";

const CLAIMS = { duplicate: "Same picture", same_design: "Same design", alike: undefined };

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
    { "data-id": image.id, "data-path": image.path, "data-pieces": String(image.piece_count) },
    el(
      "a",
      {
        href: address.after({ open: image.id }),
        title: image.id,
        class: isWhole && "whole",
        "data-key": image.id,
      },
      picture,
      badge && el("span", { class: "badge" }, badge),
      image.piece && el("span", { class: "badge piece", "aria-hidden": "true" }, `Piece ${image.piece}`),
      el("strong", null, words.name(image)),
      el("small", null, caption),
    ),
  );
}

/** @param {Match[]} matches */
export function matchCards(matches) {
  return matches.length ? matches.map((match) => card(match, CLAIMS[match.match])) : el("li", null, "None.");
}

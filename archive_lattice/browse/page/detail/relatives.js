// The open image's other views, colourways and copies, and how a curator changes them.

/** @import { Arrangement, Details, GroupKind } from "../types.js" */

import { showAlert } from "../alerts.js";
import { catalogue, isLive, studio } from "../catalogue.js";
import { el, fill } from "../dom.js";
import { openNewest } from "../editions.js";
import { messageOf, Outdated } from "../errors.js";
import { card } from "../gallery/cards.js";
import { curator } from "./history.js";

/** @type {{kind: GroupKind, title: string, denial: string, claim: string}[]} */
const KINDS = [
  { kind: "object", title: "Other views", denial: "This is another object", claim: "the same object as" },
  {
    kind: "family",
    title: "Colourways and other objects",
    denial: "This is another design",
    claim: "the same design as",
  },
  { kind: "duplicate", title: "Copies", denial: "This is another picture", claim: "the same picture as" },
];

/**
 * Save a change to an image's groups or scale, and show the catalogue as it then stands.
 * @param {Details} image
 * @param {Arrangement} arrangement
 */
export async function arrange(image, arrangement) {
  try {
    const { isShown } = await studio().arrange(image, arrangement, curator());
    await openNewest();
    if (!isShown) showAlert("That is saved. A run is at work, so it will show by the end of the next.");
  } catch (error) {
    if (error instanceof Outdated) throw error;
    showAlert(`That was not saved. ${messageOf(error)}`);
  }
}

/** @param {Details} image */
function joiningForm(image) {
  const kinds = el(
    "select",
    { "aria-label": "What the two share" },
    KINDS.map(({ kind, claim }) => el("option", { value: kind, selected: kind === "family" }, claim)),
  );
  const suggestions = el("datalist", { id: "join-suggestions" });
  const other = el("input", {
    list: suggestions.id,
    "aria-label": "The other image’s path",
    placeholder: "Path",
  });
  async function suggest() {
    const matches = await catalogue.source.similar(image, "design");
    fill(
      suggestions,
      matches.map(({ id }) => el("option", { value: id })),
    );
  }
  other.addEventListener("focus", suggest, { once: true });
  const kind = () => /** @type {GroupKind} */ (kinds.value);
  const join = () => arrange(image, { action: "join", kind: kind(), other: other.value.trim() });
  return el(
    "p",
    { class: "inline-form" },
    "This is",
    kinds,
    other,
    suggestions,
    el("button", { onclick: join }, "Join"),
  );
}

/**
 * @param {Details} image
 * @returns {[title: string, body: (HTMLElement | false)[]][]}
 */
export function relativeLists(image) {
  /** @type {ReturnType<typeof relativeLists>} */
  const lists = [];
  for (const { kind, title, denial } of KINDS) {
    const members = image.relatives.filter((relative) => relative.shares === kind);
    if (!members.length) continue;
    const cards = members.map((one) => (kind === "duplicate" ? card(one, one.id) : card(one)));
    const split = () => arrange(image, { action: "split", kind });
    const button = isLive() && el("button", { class: "link", onclick: split }, denial);
    lists.push([title, [el("ul", { class: "cards small", id: `same-${kind}` }, cards), button]]);
  }
  return isLive() ? [...lists, ["Join", [joiningForm(image)]]] : lists;
}

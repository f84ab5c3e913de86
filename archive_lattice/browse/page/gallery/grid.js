// The grid of thumbnails, which grows as it is scrolled.

/** @import { Card, Found } from "../types.js" */

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { byId, el, fill } from "../dom.js";
import { onDecisions } from "../editions.js";
import { messageOf, Outdated } from "../errors.js";
import { view } from "../views.js";
import { words } from "../words.js";
import { card } from "./cards.js";

const LOOK_AHEAD = "400px"; // More cards are fetched when the grid's end is this near the screen.
const RETRY_DELAY = 3000; // milliseconds

/**
 * @typedef {object} Listing The results of one search, as far as they have been fetched.
 * @property {(after?: string) => Promise<Found>} search
 * @property {Map<string, HTMLElement>} items The cards' elements, by id.
 * @property {string[]} anchors The ids after which the search can be continued, in order.
 * @property {boolean} hasMore
 */

const list = byId("grid");
const endWatcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && extend(), {
  rootMargin: LOOK_AHEAD,
});
/** @type {Listing | null} */
let listing = null;
/** How often decisions have made the grid count again. Only the last count is drawn. */
let recounts = 0;

/** @param {Card} image */
function cardOf(image) {
  if (address.sort() !== "confidence" || image.confidence == null) return card(image);
  return card(image, `Confidence ${image.confidence.toFixed(2)}`);
}

function emptyNotice() {
  const chosen = address.chosen();
  if (address.isReviewing()) {
    return chosen.length
      ? "Nothing is left to review within these filters."
      : "Every image has been reviewed.";
  }
  const hasRealSize = chosen.some(([name, value]) => name.includes("repeat") && /(cm|in)$/.test(value));
  return `No image matches.${hasRealSize ? " Sizes in cm and inches find only images whose scale is known." : ""}`;
}

/** @param {Found} found */
function drawTotal({ total, images, pieces }) {
  const objects = total - pieces < images ? `${words.count(total - pieces, "object")} in ` : "";
  const parts = [
    (images || !pieces) && objects + words.count(images, "image"),
    pieces && words.count(pieces, "piece"),
  ];
  byId("total").textContent =
    parts.filter(Boolean).join(" and ") + (address.isReviewing() ? " to review" : "");
  fill(byId("notice"), !total && emptyNotice()).hidden = total > 0;
}

/**
 * @param {Listing} growing
 * @param {Found} found
 */
function append(growing, found) {
  const { cards, hasMore } = found;
  for (const image of cards.filter(({ id }) => !growing.items.has(id))) {
    growing.items.set(image.id, list.appendChild(cardOf(image)));
  }
  growing.anchors.push(...cards.map(({ id }) => id));
  growing.hasMore = hasMore;
  drawTotal(found);
  fill(byId("more"));
  watchForEnd();
}

function watchForEnd() {
  endWatcher.disconnect();
  if (listing?.hasMore) endWatcher.observe(byId("more"));
}

/** Continue after the last card, and not from a count, which other curators' decisions would shift. */
async function extend() {
  const growing = listing;
  if (!growing) return;
  endWatcher.disconnect();
  try {
    const found = await growing.search(growing.anchors.at(-1));
    if (listing === growing) append(growing, found);
  } catch (error) {
    if (listing !== growing) return;
    if (error instanceof Outdated) throw error;
    fill(byId("more"), el("p", { class: "error" }, `${messageOf(error)} The page will keep trying.`));
    setTimeout(watchForEnd, RETRY_DELAY);
  }
}

async function firstCards() {
  const [filters, order] = [address.filters(), address.order()];
  /** @type {Listing} */
  const fresh = {
    search: (after) => catalogue.source.search(filters, order, after),
    items: new Map(),
    anchors: [],
    hasMore: false,
  };
  listing = null;
  list.ariaBusy = "true";
  return { fresh, found: await fresh.search() };
}

export const grid = view(
  () => [address.filters(), address.order(), address.unit(), address.get("show"), address.isReviewing()],
  firstCards,
  ({ fresh, found }) => {
    listing = fresh;
    fill(list).ariaBusy = "false";
    append(fresh, found);
    scrollTo(0, 0);
  },
);

/**
 * Put the focus on the first of these images that has a card. With none given, on the first card.
 * @param {string[]} ids
 */
export function focusCard(...ids) {
  const item = ids.length ? ids.map((id) => listing?.items.get(id)).find(Boolean) : list;
  (item?.querySelector("a") ?? byId("content")).focus({ preventScroll: !item });
}

/**
 * Draw a file's cards again. If boxes have been drawn or deleted, the cards of all its pieces take the place
 * of its first.
 * @param {Listing} shown
 * @param {Card[]} cards All of that file's.
 */
function redrawCards(shown, cards) {
  const items = [...shown.items].filter(([, item]) => item.dataset.path === cards[0].path);
  const hasSamePieces = items.every(([, item]) => item.dataset.pieces === String(cards[0].piece_count));
  for (const image of cards) {
    const item = hasSamePieces && shown.items.get(image.id);
    if (item) fill(item, [...cardOf(image).children]);
  }
  if (hasSamePieces) return;
  for (const [id] of items) shown.items.delete(id);
  for (const image of cards) shown.items.set(image.id, list.insertBefore(cardOf(image), items[0][1]));
  for (const [, item] of items) item.remove();
}

// A card that has been decided keeps its place, even if it no longer passes the filters.
onDecisions(async (cards) => {
  const shown = listing;
  // A search that is still on its way may have been answered before these decisions.
  if (!shown) return list.ariaBusy === "true" ? grid.refresh() : undefined;
  for (const path of new Set(cards.map((image) => image.path)))
    redrawCards(
      shown,
      cards.filter((image) => image.path === path),
    );
  // A correction can move an image in the order, so the search must not continue from one.
  const changed = new Set(cards.filter(({ review }) => review !== "confirmed").map(({ id }) => id));
  shown.anchors = shown.anchors.filter((id) => !changed.has(id) && shown.items.has(id));
  const recount = ++recounts;
  const found = await shown.search();
  if (listing === shown && recount === recounts) drawTotal(found);
});

list.addEventListener("keydown", (event) => {
  const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const links = [...list.querySelectorAll("a")];
  links[links.findIndex((link) => link.matches(":focus")) + step]?.focus();
});

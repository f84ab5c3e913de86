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
 * @property {Map<string, HTMLElement>} items The cards' elements, by path.
 * @property {string[]} anchors The paths after which the search can be continued, in order.
 * @property {boolean} hasMore
 */

const list = byId("grid");
const endWatcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && extend(), {
  rootMargin: LOOK_AHEAD,
});
/** @type {Listing | null} */
let listing = null;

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
function drawTotal({ total, images }) {
  const objects = total < images ? `${words.count(total, "object")} in ` : "";
  byId("total").textContent =
    objects + words.count(images, "image") + (address.isReviewing() ? " to review" : "");
  fill(byId("notice"), !total && emptyNotice()).hidden = total > 0;
}

/**
 * @param {Listing} growing
 * @param {Found} found
 */
function append(growing, found) {
  const { cards, hasMore } = found;
  for (const image of cards.filter(({ path }) => !growing.items.has(path))) {
    growing.items.set(image.path, list.appendChild(cardOf(image)));
  }
  growing.anchors.push(...cards.map(({ path }) => path));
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
 * @param {string[]} paths
 */
export function focusCard(...paths) {
  const item = paths.length ? paths.map((path) => listing?.items.get(path)).find(Boolean) : list;
  (item?.querySelector("a") ?? byId("content")).focus({ preventScroll: !item });
}

// A card that has been decided keeps its place, even if it no longer passes the filters.
onDecisions(async (cards) => {
  const shown = listing;
  if (!shown) return;
  for (const image of cards) {
    const item = shown.items.get(image.path);
    if (item) fill(item, [...cardOf(image).children]);
  }
  // A correction can move an image in the order, so the search must not continue from one.
  const changed = new Set(cards.filter(({ review }) => review !== "confirmed").map(({ path }) => path));
  shown.anchors = shown.anchors.filter((path) => !changed.has(path));
  const found = await shown.search();
  if (listing === shown) drawTotal(found);
});

list.addEventListener("keydown", (event) => {
  const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const links = [...list.querySelectorAll("a")];
  links[links.findIndex((link) => link.matches(":focus")) + step]?.focus();
});

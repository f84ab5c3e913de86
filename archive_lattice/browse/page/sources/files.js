// The catalogue, from the files of an exported site. Images are numbered in the first order that the page
// offers, so the first screen needs only the summary and one shard of cards.

/** @import { About, Card, Counts, Details, Source } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { Refusal } from "../errors.js";
import { column, isOutdated, load, openNewestEdition } from "./data.js";
import { passing, tally } from "./filtering.js";

const RETRY_DELAY = 2000; // milliseconds before a picture that failed is asked for once more

/**
 * @typedef {object} Summary
 * @property {About} about
 * @property {Counts} counts The facets' counts when no filter is chosen.
 * @property {number} images
 * @property {number} shardRows How many images each file of cards or details holds.
 * @property {string[]} orders Every order in which the images can be listed.
 */

/** @type {Summary} */
let summary;
/** @type {Map<string, number>} The numbers of the images whose cards have been loaded, by path. */
const knownNumbers = new Map();

const allNumbers = () => Array.from({ length: summary.images }, (_, number) => number);

/**
 * @param {"cards" | "details"} kind
 * @param {number} number
 */
async function entry(kind, number) {
  const shard = /** @type {unknown[]} */ (await load(`${kind}-${Math.floor(number / summary.shardRows)}`));
  return shard[number % summary.shardRows];
}

/** @param {number} number */
async function cardOf(number) {
  const card = /** @type {Card} */ (await entry("cards", number));
  knownNumbers.set(card.path, number);
  return card;
}

/** @param {string} path */
async function numberOf(path) {
  const known = knownNumbers.get(path);
  if (known !== undefined) return known;
  const pathOf = await column("path");
  const number = allNumbers().findIndex((one) => pathOf(one) === path);
  if (number < 0) throw new Refusal(`${path} is not on this site.`);
  return number;
}

/**
 * The numbers of the images that pass the filters, in order, split around one image.
 * @param {URLSearchParams} filters
 * @param {string} sort
 * @param {string} [path] With none, all the images come after.
 */
async function split(filters, sort, path) {
  const place = summary.orders.indexOf(sort);
  const [passes, order, number] = await Promise.all([
    passing(filters),
    place > 0 ? /** @type {Promise<number[]>} */ (load(`order-${place}`)) : allNumbers(),
    path ? numberOf(path) : -1,
  ]);
  const position = order.indexOf(number);
  const results = order.filter(passes);
  const shown = new Set(filters.get("each") === "object" ? await mainViews(results) : results);
  const [before, after] = [order.slice(0, Math.max(position, 0)), order.slice(position + 1)].map((part) =>
    part.filter((one) => shown.has(one)),
  );
  return { before, after, isAmong: shown.has(number), total: shown.size, images: results.length };
}

/**
 * Of some images, the one that best stands for each object.
 * @param {number[]} numbers
 */
async function mainViews(numbers) {
  if (!catalogue.about.hasViews) return numbers;
  const [objectOf, orderOf] = await Promise.all([column("object"), column("view_order")]);
  const worstFirst = numbers.toSorted((one, other) => Number(orderOf(other)) - Number(orderOf(one)));
  return [...new Map(worstFirst.map((number) => [objectOf(number), number])).values()];
}

/** @param {number | undefined} number */
const pathOrNull = async (number) => (number === undefined ? null : (await cardOf(number)).path);

// The browser's own lazy loading would fetch several screens of pictures ahead.
const pictureLoader = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
    const fetchPicture = () => target.setAttribute("src", target.getAttribute("data-picture") ?? "");
    pictureLoader.unobserve(target);
    target.addEventListener("error", () => setTimeout(fetchPicture, RETRY_DELAY), { once: true });
    fetchPicture();
  }
});

/** @type {Source} */
export const fileSource = {
  async open() {
    const edition = await openNewestEdition();
    summary = /** @type {Summary} */ (await load("summary"));
    knownNumbers.clear();
    return { ...summary.about, edition };
  },
  news: async () => ({ isOutdated: await isOutdated(), cards: [] }),

  async search(filters, sort, path) {
    const { after, total, images } = await split(filters, sort, path);
    const cards = await Promise.all(after.slice(0, summary.shardRows).map(cardOf));
    return { total, images, cards, hasMore: after.length > cards.length };
  },
  async place(filters, sort, path) {
    const { before, after, isAmong, total } = await split(filters, sort, path);
    const [previous, next] = await Promise.all([before.at(-1), after[0]].map(pathOrNull));
    return { position: isAmong ? before.length + 1 : null, total, previous, next };
  },
  async counts(filters) {
    if ([...filters.keys()].every((name) => name === "each")) return summary.counts;
    const numbers = allNumbers();
    const tallies = summary.about.facets.map(async (facet) => [
      facet.key,
      await tally(facet, filters, numbers),
    ]);
    return Object.fromEntries(await Promise.all(tallies));
  },

  async details(path) {
    const number = await numberOf(path);
    const [card, details] = await Promise.all([cardOf(number), entry("details", number)]);
    const image = { ...card, .../** @type {Details} */ (details) };
    const relatives = (image.kin ?? []).map(async ([other, shares]) => ({
      ...(await cardOf(other)),
      shares,
    }));
    return { ...image, relatives: await Promise.all(relatives) };
  },
  similar: (image, by) =>
    Promise.all(
      (image.matches?.[by] ?? []).map(async ([number, distance, match]) => ({
        ...(await cardOf(number)),
        distance,
        match,
      })),
    ),

  picture: (kind, image) => image[kind] ?? "",
  show(element, kind, image) {
    element.dataset.picture = image[kind];
    pictureLoader.observe(element);
  },
  large: async (image, region) => (region ? null : (image.large ?? null)),
};

// The catalogue, from the files of an exported site. Images are numbered in the first order that the page
// offers, so the first screen needs only the summary and one shard of cards.

/** @import { About, Card, Counts, Details, Found, Source } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { Refusal } from "../errors.js";
import { column, isOutdated, load, openNewestEdition } from "./data.js";
import { passing, tally, undated } from "./filtering.js";

const RETRY_DELAY = 2000; // milliseconds before a picture that failed is asked for once more

/**
 * @typedef {object} Summary
 * @property {About} about
 * @property {Record<string, {found: Omit<Found, "cards">, first: number[], counts: Counts}>} unfiltered
 *   The first screen when no filter is chosen, with a card for each "file" or for each "object".
 * @property {number} cloths
 * @property {number} shardRows How many images each file of cards or details holds.
 * @property {string[]} orders Every order in which the images can be listed.
 */

/** @type {Summary} */
let summary;
/** @type {Map<string, number>} The numbers of the images whose cards have been loaded, by id. */
const knownNumbers = new Map();

const allNumbers = () => Array.from({ length: summary.cloths }, (_, number) => number);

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
  knownNumbers.set(card.id, number);
  return card;
}

/** @param {string} id */
async function numberOf(id) {
  const known = knownNumbers.get(id);
  if (known !== undefined) return known;
  const idOf = await column("id");
  const number = allNumbers().findIndex((one) => [id, `${id}#1`].includes(idOf(one) ?? ""));
  if (number < 0) throw new Refusal(`${id} is not on this site.`);
  return number;
}

/**
 * The numbers of the images that pass the filters, in order, split around one image.
 * @param {URLSearchParams} filters
 * @param {string} sort
 * @param {string} [id] With none, all the images come after.
 */
async function split(filters, sort, id) {
  const place = summary.orders.indexOf(sort);
  const [passes, order, number] = await Promise.all([
    passing(filters),
    place > 0 ? /** @type {Promise<number[]>} */ (load(`order-${place}`)) : allNumbers(),
    id ? numberOf(id) : -1,
  ]);
  const position = order.indexOf(number);
  const results = order.filter(passes);
  const shown = new Set(filters.get("each") === "object" ? await mainViews(results) : results);
  const [before, after] = [order.slice(0, Math.max(position, 0)), order.slice(position + 1)].map((part) =>
    part.filter((one) => shown.has(one)),
  );
  return { before, after, isAmong: shown.has(number), shown, results };
}

/** @param {URLSearchParams} filters */
const unfiltered = (filters) =>
  [...filters.keys()].every((name) => name === "each")
    ? summary.unfiltered[filters.get("each") ?? "file"]
    : null;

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
const idOrNull = async (number) => (number === undefined ? null : (await cardOf(number)).id);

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

  async search(filters, sort, id) {
    const known = !id && sort === summary.orders[0] && unfiltered(filters);
    if (known) return { ...known.found, cards: await Promise.all(known.first.map(cardOf)) };
    const [{ after, shown, results }, pieceOf] = await Promise.all([
      split(filters, sort, id),
      column("piece"),
    ]);
    const cards = await Promise.all(after.slice(0, summary.shardRows).map(cardOf));
    const [pieces, images] = [
      [...shown].filter(pieceOf).length,
      results.filter((one) => !pieceOf(one)).length,
    ];
    return { total: shown.size, pieces, images, cards, hasMore: after.length > cards.length };
  },
  async place(filters, sort, id) {
    const { before, after, isAmong, shown } = await split(filters, sort, id);
    const [previous, next] = await Promise.all([before.at(-1), after[0]].map(idOrNull));
    return { position: isAmong ? before.length + 1 : null, total: shown.size, previous, next };
  },
  async counts(filters) {
    const known = unfiltered(filters);
    if (known) return known.counts;
    const numbers = allNumbers();
    const tallies = summary.about.facets.map(async (facet) => [
      facet.key,
      await tally(facet, filters, numbers),
    ]);
    return Object.fromEntries(await Promise.all(tallies));
  },
  omissions: (filters) => undated(filters, allNumbers()),

  async details(id) {
    const number = await numberOf(id);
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

// The page shows one edition of the catalogue, whatever a run does meanwhile, and offers the next one.
// Curators' decisions are not editions: they show as soon as the page hears of them.

/** @import { Card } from "./types.js" */

import { catalogue } from "./catalogue.js";
import { byId } from "./dom.js";

/** @type {(() => void)[]} */
const editionListeners = [];
/** @type {((cards: Card[]) => void)[]} */
const decisionListeners = [];

/** @param {() => void} listener */
export const onNewEdition = (listener) => editionListeners.push(listener);

/** @param {(cards: Card[]) => void} listener It is given the cards that the decisions changed. */
export const onDecisions = (listener) => decisionListeners.push(listener);

export async function openNewest() {
  const about = await catalogue.source.open();
  byId("newer").hidden = true;
  if (about.edition === catalogue.about?.edition) return;
  catalogue.about = about;
  for (const listener of editionListeners) listener();
}

/** Take in the latest decisions, and offer a newer edition if there is one. */
export async function checkForNews() {
  const { edition } = catalogue.about;
  const { isOutdated, cards } = await catalogue.source.news();
  if (edition !== catalogue.about.edition) return;
  byId("newer").hidden = !isOutdated;
  if (cards.length) for (const listener of decisionListeners) listener(cards);
}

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

let lastRequest = Promise.resolve();

/**
 * Make a request once the one before it has ended, so that an old answer never replaces a newer one.
 * @param {() => Promise<void>} request
 */
function inOrder(request) {
  const done = lastRequest.then(request);
  lastRequest = done.catch(() => {});
  return done.then(); // Unlike `done`, this has no handler, so a failure that the caller ignores is reported.
}

export const openNewest = () =>
  inOrder(async () => {
    const about = await catalogue.source.open();
    byId("newer").hidden = true;
    if (about.edition === catalogue.about?.edition) return;
    catalogue.about = about;
    for (const listener of editionListeners) listener();
  });

/** Take in the latest decisions, and offer a newer edition if there is one. */
export const checkForNews = () =>
  inOrder(async () => {
    const { isOutdated, cards } = await catalogue.source.news();
    byId("newer").hidden = !isOutdated;
    if (cards.length) for (const listener of decisionListeners) listener(cards);
  });

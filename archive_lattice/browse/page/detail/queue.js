// The review queue offers each curator images that nobody else has open.

import { address } from "../address.js";
import { catalogue, studio } from "../catalogue.js";
import { recall, remember } from "../preferences.js";

const RENEWAL = 30_000; // milliseconds between telling the server that the image is still open

/** The cloth that this page has claimed. */
let held = "";

/** What tells this browser from others. */
export const browserTag = () =>
  recall("browser") ?? remember("browser", Math.random().toString(36).slice(2, 6));

/**
 * Claim the next cloth in the queue that is free, in place of the one that was held.
 * @param {string} after An id, or none for the queue's start.
 * @param {boolean} wraps Whether to come round to those that were skipped.
 */
export async function nextInQueue(after = "", wraps = false) {
  const offer = await studio().offer(address.filters(), address.order(), {
    holder: browserTag(),
    id: after,
    wraps,
  });
  held = offer.id ?? "";
  return offer;
}

const renew = () => studio().hold({ holder: browserTag(), id: held });

/**
 * Claim whatever is open in the queue, however it was reached, or give up the claim.
 * @param {string} id
 * @returns {Promise<boolean>} False if another curator has it open.
 */
export async function hold(id) {
  const wanted = address.isReviewing() ? id : "";
  if (wanted === held) return true;
  held = wanted;
  return renew().catch(() => true); // A claim is only a courtesy, and one that is left behind lapses.
}

setInterval(() => held && catalogue.about && renew().catch(() => {}), RENEWAL);

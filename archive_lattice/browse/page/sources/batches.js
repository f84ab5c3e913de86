// A request costs the browser more than a thumbnail does, so cards ask the server for theirs together.

/** @import { SmallPicture, Source } from "../types.js" */

import { pause, Unanswered } from "../errors.js";

const BATCH = 12;
const LANES = 2; // requests at a time, which is few enough for the cards in view to come first
const MOST_KEPT = 600; // pictures, so that cards which outlast a change of filter do not blink
const RETRY_DELAY = 3000; // milliseconds

/** @typedef {{element: HTMLImageElement, column: SmallPicture, id: string, key: string}} Wanted */

/**
 * @param {(column: SmallPicture, ids: string[]) => Promise<Record<string, string>>} fetchPictures
 *   Gives each id's JPEG in base64.
 * @returns {Source["show"]}
 */
export function batchedPictures(fetchPictures) {
  /** @type {Map<string, string>} */
  const kept = new Map();
  /** @type {Wanted[]} */
  let waiting = [];
  let busyLanes = 0;

  /** The next few pictures of one kind whose cards are still on the page. */
  function takeBatch() {
    const wanted = waiting.filter(({ element }) => element.isConnected);
    const batch = wanted.filter(({ column }) => column === wanted[0].column).slice(0, BATCH);
    waiting = wanted.filter((one) => !batch.includes(one));
    return batch;
  }

  /** @param {Wanted[]} batch */
  async function deliver(batch) {
    try {
      const pictures = await fetchPictures(
        batch[0].column,
        batch.map(({ id }) => id),
      );
      if (kept.size > MOST_KEPT) kept.clear();
      for (const { element, key, id } of batch.filter(({ id }) => pictures[id])) {
        element.src = `data:image/jpeg;base64,${pictures[id]}`;
        kept.set(key, element.src);
      }
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      await pause(RETRY_DELAY);
      waiting.unshift(...batch);
    }
  }

  async function work() {
    busyLanes += 1;
    try {
      await pause(0); // The cards that are being made now join the page, and this batch.
      for (let batch = takeBatch(); batch.length; batch = takeBatch()) await deliver(batch);
    } finally {
      busyLanes -= 1;
    }
  }

  return (element, column, { id, version }) => {
    const key = `${column} ${version}`;
    const known = kept.get(key);
    if (known) element.src = known;
    else waiting.push({ element, column, id, key });
    if (!known && busyLanes < LANES) work();
  };
}

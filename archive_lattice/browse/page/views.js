// A view is a part of the page that is fetched and drawn again whenever what it depends on changes.

import { catalogue } from "./catalogue.js";
import { afterClick } from "./dom.js";

/**
 * Make a view. A slow answer never overwrites a later one, and a view that failed tries again when it is
 * next updated.
 * @template T
 * @param {() => unknown[]} inputs The values that the view depends on, besides the catalogue's edition.
 * @param {() => Promise<T>} fetch
 * @param {(answer: T) => void} draw
 */
export function view(inputs, fetch, draw) {
  /** @type {{key: string, done?: Promise<void>} | null} */
  let latest = null;
  const keyNow = () => JSON.stringify([catalogue.about.edition, ...inputs().map(String)]);

  /** Fetch and draw, even if the inputs are the same as before. */
  function refresh() {
    /** @type {NonNullable<typeof latest>} */
    const attempt = { key: keyNow() };
    latest = attempt;
    attempt.done = fetch().then(
      async (answer) => {
        await afterClick();
        if (latest === attempt) draw(answer);
      },
      (error) => {
        if (latest !== attempt) return;
        latest = null;
        throw error;
      },
    );
    return attempt.done;
  }

  /** Fetch and draw if the inputs have changed. */
  const update = async () => (latest?.key === keyNow() ? latest.done : refresh());

  return { update, refresh };
}

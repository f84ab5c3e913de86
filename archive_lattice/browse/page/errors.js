// The failures that the page expects. Any other error is a fault in the page itself.

/** A request that was refused or not answered. Its message is written for the user. */
export class Refusal extends Error {}

/** The request did not get through, so the same request may yet succeed. */
export class Unanswered extends Refusal {}

/** The edition of the catalogue that the page is showing can no longer answer. */
export class Outdated extends Refusal {}

const RETRY_DELAYS = [200, 800]; // milliseconds
/** Costly work waits this many milliseconds, so that none is done for images that someone only pages past. */
export const LINGERING = 120;

/** @param {number} milliseconds */
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * Make a request, and make it again a few times if it does not get through.
 * @template T
 * @param {() => Promise<T>} request
 */
export async function persistently(request) {
  for (const delay of RETRY_DELAYS) {
    try {
      return await request();
    } catch (error) {
      if (!(error instanceof Unanswered)) throw error;
      await pause(delay);
    }
  }
  return request();
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

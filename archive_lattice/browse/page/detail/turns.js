// A curator types ahead of the server. Each key therefore waits its turn, and acts on what the key before
// it left on the screen.

/** @type {(() => unknown)[]} */
let waiting = [];
let isBusy = false;

/**
 * Do something once everything that was asked for earlier is done. If it fails, whatever waits behind it
 * is dropped, because that was meant for a screen which never came.
 * @param {() => unknown} action
 */
export async function inTurn(action) {
  waiting.push(action);
  if (isBusy) return;
  isBusy = true;
  try {
    for (let next = waiting.shift(); next; next = waiting.shift()) await next();
  } finally {
    isBusy = false;
    dropWaiting();
  }
}

export const hasWaiting = () => waiting.length > 0;

export function dropWaiting() {
  waiting = [];
}

// The one place where the page says that something went wrong. It is always in view and in front.

import { byId, el, fill } from "./dom.js";

const box = byId("alert");

/** An open dialog makes the rest of the page inert, so the box must move inside it. */
function bringToFront() {
  const front = document.querySelector("dialog[open]") ?? document.body;
  if (box.parentElement !== front) front.append(box);
}

/**
 * Show a message until it is dismissed or replaced.
 * @param {string} message
 * @param {() => unknown} [retry] Offered as a button.
 */
export function showAlert(message, retry) {
  const tryAgain = () => {
    clearAlert();
    retry?.();
  };
  fill(
    box,
    el("p", null, message),
    retry && el("button", { onclick: tryAgain }, "Try again"),
    el("button", { "aria-label": "Dismiss", onclick: clearAlert }, "✕"),
  );
  box.classList.toggle("retryable", Boolean(retry));
}

export function clearAlert() {
  const hadFocus = box.contains(document.activeElement);
  fill(box);
  if (hadFocus)
    box.parentElement
      ?.querySelector(/** @type {"div"} */ ("[tabindex='-1']"))
      ?.focus({ preventScroll: true });
}

/** Take away a message about a view that failed, because the page is about to ask for its views again. */
export function clearRetryableAlert() {
  if (box.classList.contains("retryable")) clearAlert();
}

for (const dialog of document.querySelectorAll("dialog")) {
  new MutationObserver(bringToFront).observe(dialog, { attributeFilter: ["open"] });
}

// The dialog that shows one image, and the keys that work in it.

/** @import { Details } from "../types.js" */

import { address } from "../address.js";
import { showAlert } from "../alerts.js";
import { catalogue, isLive } from "../catalogue.js";
import { byId, el, fill, typedById } from "../dom.js";
import { onDecisions } from "../editions.js";
import { focusCard } from "../gallery/grid.js";
import { hasShortcuts } from "../preferences.js";
import { view } from "../views.js";
import { words } from "../words.js";
import { factsOf } from "./facts.js";
import { ARROW_KEYS } from "./handles.js";
import { hold, nextInQueue } from "./queue.js";
import { review } from "./review.js";
import { stage } from "./stage.js";
import { dropWaiting, hasWaiting, inTurn } from "./turns.js";
import { viewport } from "./viewport.js";

const dialog = typedById("detail", HTMLDialogElement);
const panel = byId("panel");

/** @type {Record<string, (() => void) | undefined>} These keys act at once, since they decide nothing. */
const VIEWING_KEYS = {
  "+": () => stage.zoom(1),
  "=": () => stage.zoom(1),
  "-": () => stage.zoom(-1),
  L: stage.toggleOverlay,
};

/** @type {Details | null} */
let shown = null;
/** @type {Details | undefined} Details that a decision has just returned, which need not be fetched. */
let inHand;
/** The image with which the dialog opened. The focus returns to it if the last one has no card. */
let firstId = "";

/** @param {Details} image */
function heading(image) {
  const trouble = {
    ok: null,
    missing: "This file has left the archive.",
    failed: `This file can no longer be read: ${image.error}`,
  }[image.status];
  return [
    el("img", { src: catalogue.source.picture("thumbnail", image), alt: "The thumbnail" }),
    el(
      "div",
      null,
      el("h2", { id: "detail-title" }, words.name(image)),
      el("p", { class: "summary" }, words.summary(image)),
      el("p", { class: "path" }, image.path),
      isLive() && trouble && el("p", { class: "error" }, trouble),
    ),
  ];
}

/** @param {Details} image */
function drawImage(image) {
  if (!dialog.open) {
    firstId = image.id;
    dialog.showModal();
  }
  if (!dialog.querySelector("#panel-bar :focus, #stage-tools :focus, #review :focus"))
    panel.focus({ preventScroll: true });
  shown = image;
  fill(byId("heading"), heading(image));
  fill(byId("facts"), factsOf(image));
  stage.show(image);
  if (isLive()) review.show(image, open);
  panel.scrollTop = dialog.scrollTop = 0;
}

function close() {
  if (!shown) return;
  dialog.close();
  focusCard(shown.id, firstId);
  review.close();
  dropWaiting();
  shown = null;
}

async function fetchImage() {
  const [id, known] = [address.get("open"), inHand];
  inHand = undefined;
  try {
    return id ? (known ?? (await catalogue.source.details(id))) : null;
  } catch (error) {
    // The dialog must not go on showing an image that the address does not name.
    if (address.get("open") === id) close();
    throw error;
  }
}

const imageView = view(
  () => [address.get("open")],
  fetchImage,
  (image) => (image ? drawImage(image) : close()),
);

const positionView = view(
  () => [address.get("open"), address.filters(), address.order()],
  async () =>
    address.get("open")
      ? catalogue.source.place(address.filters(), address.order(), address.get("open"))
      : null,
  (place) => {
    if (!place) return void fill(byId("position"));
    const [position, total] = [place.position && words.number(place.position), words.number(place.total)];
    fill(
      byId("position"),
      address.isReviewing() ? `${total} to review` : position && `${position} of ${total}`,
    );
    byId("previous").ariaDisabled = String(!place.previous && !address.isReviewing());
    byId("next").ariaDisabled = String(!place.next);
  },
);

/** Show the image that the address names, or close. */
export function updateDialog() {
  imageView.update();
  positionView.update();
}

/**
 * Show an image afresh, even if it is the open one.
 * @param {string} id
 * @param {Details} [known]
 */
function open(id, known) {
  address.set({ open: id }, { replace: true });
  inHand = known;
  return imageView.refresh();
}

/** @param {"previous" | "next"} way */
async function step(way) {
  const id = address.get("open");
  if (review.hasUnsavedWork()) return showAlert("Save or cancel your changes before you go on.");
  // Going back in the queue includes the images that have just been decided.
  const filters = address.filters();
  if (!address.get("review")) filters.delete("review");
  const neighbour =
    way === "next" && address.isReviewing()
      ? (await nextInQueue(id)).id
      : (await catalogue.source.place(filters, address.order(), id))[way];
  if (address.get("open") === id) await (neighbour ? open(neighbour) : isLive() && hold(id));
}

const requestClose = () => address.set({ open: null });

/** Escape drops a draft, and otherwise closes. It does not wait for a slow save. */
function backOut() {
  const act = () => (review.hasDraft() && !review.isSaving() ? review.press("Escape") : requestClose());
  if (hasWaiting()) inTurn(act);
  else act();
}

/**
 * What a key does in the dialog, or nothing if it is left to the browser.
 * @param {KeyboardEvent} event
 * @returns {(() => unknown) | undefined}
 */
function actionOf({ key, repeat }) {
  const [name, direction] = [key.length === 1 ? key.toUpperCase() : key, ARROW_KEYS[key]];
  if (key === "Escape") return backOut;
  if (dialog.querySelector(":is(input, select):focus"))
    return key === "Enter" ? () => panel.focus() : undefined;
  if (direction && !viewport.isAtHome()) return () => viewport.pan(direction);
  if (direction?.[0])
    return () => (repeat && hasWaiting()) || inTurn(() => step(direction[0] < 0 ? "previous" : "next"));
  const isShortcut =
    key === "Enter"
      ? !dialog.querySelector(":is(a, button):focus")
      : key === "Delete" || (/^\S$/.test(key) && hasShortcuts());
  if (!isShortcut) return undefined;
  // A key that is held down must not decide a whole queue.
  return VIEWING_KEYS[name] ?? (isLive() && !repeat ? () => inTurn(() => review.press(name)) : undefined);
}

addEventListener("keydown", (event) => {
  const action = shown && !(event.ctrlKey || event.metaKey || event.altKey) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

/** A press and a release on different parts of the dialog also make a click on the dialog itself. */
let isBackdropPressed = false;

dialog.addEventListener("mousedown", (event) => {
  isBackdropPressed = event.target === dialog;
  // A button that is clicked does not take the focus, so Enter still means Save and not that button again.
  if (!(event.target instanceof Element && event.target.closest("button"))) return;
  event.preventDefault();
  if (!dialog.querySelector(".handle:focus")) panel.focus({ preventScroll: true });
});
dialog.addEventListener(
  "click",
  ({ target }) => target === dialog && isBackdropPressed && !review.hasUnsavedWork() && requestClose(),
);
dialog.addEventListener("close", () => shown && !dialog.open && requestClose());
byId("close").addEventListener("click", requestClose);
byId("previous").addEventListener("click", () => inTurn(() => step("previous")));
byId("next").addEventListener("click", () => inTurn(() => step("next")));
byId("zoom-in").addEventListener("click", () => stage.zoom(1));
byId("zoom-out").addEventListener("click", () => stage.zoom(-1));
byId("show-overlay").addEventListener("click", stage.toggleOverlay);
onDecisions(positionView.refresh);

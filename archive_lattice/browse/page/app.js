// Starts the page, and keeps it in step with its address and with the catalogue.

/** @import { Source } from "./types.js" */

import { address } from "./address.js";
import { clearRetryableAlert, showAlert } from "./alerts.js";
import { catalogue, isLive } from "./catalogue.js";
import { drawControls, layOutControls } from "./controls.js";
import { updateDialog } from "./detail/dialog.js";
import { afterClick, byId } from "./dom.js";
import { checkForNews, onNewEdition, openNewest } from "./editions.js";
import { messageOf, Outdated, Refusal } from "./errors.js";
import { drawChips } from "./gallery/chips.js";
import { filterPanel, layOutFilters } from "./gallery/filters.js";
import { grid } from "./gallery/grid.js";
import { notes } from "./gallery/notes.js";
import { closeLookalikesIfLeft } from "./lookalikes.js";
import { problems } from "./problems.js";

const NEWS_INTERVAL = 10_000; // milliseconds between asking the server what has changed

/** Bring every view in line with the address. Those whose inputs are unchanged do nothing. */
function draw() {
  clearRetryableAlert();
  drawControls();
  drawChips();
  const showsGallery = address.tab() !== "problems";
  if (showsGallery) filterPanel.update();
  // The cards should not wait for the notes, nor for the problems, which are always wanted for their badge.
  Promise.resolve(showsGallery && grid.update()).finally(() => {
    if (showsGallery) notes.update();
    if (isLive()) problems.update();
  });
  updateDialog();
}

/**
 * Every failure that a view does not explain in its own place ends here.
 * @param {PromiseRejectionEvent} event
 */
async function explain(event) {
  if (event.reason instanceof Refusal) event.preventDefault(); // It is no fault in the page.
  if (event.reason instanceof Outdated) {
    await openNewest();
    showAlert(`${event.reason.message} This is the new version.`);
  } else {
    showAlert(messageOf(event.reason), catalogue.about ? draw : openNewest);
  }
}

function checkQuietly() {
  // The next check makes up for one that fails.
  if (catalogue.about && !document.hidden) checkForNews().catch(() => {});
}

/** @param {Source} source */
export function start(source) {
  catalogue.source = source;
  document.body.classList.toggle("live", isLive());
  onNewEdition(() => {
    layOutControls();
    layOutFilters();
    draw();
  });
  addEventListener("unhandledrejection", explain);
  addEventListener("hashchange", async () => {
    await afterClick();
    closeLookalikesIfLeft();
    if (catalogue.about) draw();
  });
  document.addEventListener("visibilitychange", checkQuietly);
  if (isLive()) setInterval(checkQuietly, NEWS_INTERVAL);
  byId("show-newer").addEventListener("click", async () => {
    await openNewest();
    byId("content").focus({ preventScroll: true });
  });
  openNewest();
}

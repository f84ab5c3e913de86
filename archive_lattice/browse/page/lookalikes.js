// Search by picture: the dialog that answers "do we have this print?".

/** @import { Match } from "./types.js" */

import { address } from "./address.js";
import { clearAlert, showAlert } from "./alerts.js";
import { catalogue, studio } from "./catalogue.js";
import { byId, dress, el, fill, svg, typedById } from "./dom.js";
import { openNewest } from "./editions.js";
import { messageOf } from "./errors.js";
import { matchCards } from "./gallery/cards.js";
import { words } from "./words.js";

const dialog = typedById("lookalikes", HTMLDialogElement);
const chooser = typedById("picture-file", HTMLInputElement);

/** The address, less any open image, from which the search was made. */
let searchedFrom = "";
/** The request for the best match's sharp picture, which lasts until it is aborted. */
let sharpening = new AbortController();

/** The results stay, beneath an image that is opened from them, until the visitor goes elsewhere. */
export function closeLookalikesIfLeft() {
  if (address.after({ open: null }) !== searchedFrom) dialog.close();
}

/**
 * The whole of a catalogued image, with the part that the snapshot shows outlined.
 * @param {Match} match
 */
function outlined(match) {
  const { width, height, region } = match;
  const label = `${words.name(match)}${region ? ", with the matching part outlined" : ""}`;
  const picture = svg("image", { href: catalogue.source.picture("page", match), width, height });
  sharpening.abort();
  sharpening = new AbortController();
  // Without the master, the small preview stays.
  catalogue.source.large(match, null, sharpening.signal).then(
    (href) => dress(picture, { href }),
    () => {},
  );
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label },
    picture,
    region && ["shadow", "region"].map((name) => svg("polygon", { points: region.join(" "), class: name })),
  );
}

/** @param {Match | undefined} best */
function verdict(best) {
  if (best?.match === "duplicate") return `The archive holds this very picture: ${words.name(best)}.`;
  if (best?.match === "same_design") return `The archive holds this design: ${words.name(best)}.`;
  return `This design was not found in the archive.${best ? " These images are only alike." : ""}`;
}

/** @param {File} file */
async function searchByPicture(file) {
  const status = el("p", { role: "status", id: "verdict" }, "Looking…");
  const [pair, list] = [el("div", { id: "side-by-side" }), el("ul", { class: "cards" })];
  byId("lookalikes-title").textContent = `Most like ${file.name}`;
  fill(byId("lookalikes-found"), status, pair, list);
  clearAlert();
  searchedFrom = address.after({ open: null });
  dialog.showModal();
  try {
    await openNewest(); // An older edition would deny having a print that came in last night.
    const { snapshot, matches } = await studio().similarToFile(file);
    const [best] = matches;
    fill(status, verdict(best));
    fill(
      pair,
      el("img", { src: `data:image/jpeg;base64,${snapshot}`, alt: "Your picture" }),
      best && best.match !== "alike" && outlined(best),
    );
    fill(list, matchCards(matches));
  } catch (error) {
    status.remove();
    showAlert(messageOf(error), () => searchByPicture(file));
  }
}

byId("by-picture").addEventListener("click", () => chooser.click());
byId("close-lookalikes").addEventListener("click", () => dialog.close());
chooser.addEventListener("change", () => {
  const file = chooser.files?.[0];
  chooser.value = "";
  if (file) searchByPicture(file);
});

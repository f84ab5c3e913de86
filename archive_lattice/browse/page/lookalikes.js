// Search by picture: the dialog that answers "do we have this print?".

import { clearAlert, showAlert } from "./alerts.js";
import { studio } from "./catalogue.js";
import { byId, el, fill, typedById } from "./dom.js";
import { openNewest } from "./editions.js";
import { messageOf } from "./errors.js";
import { matchCards } from "./gallery/cards.js";

const dialog = typedById("lookalikes", HTMLDialogElement);
const chooser = typedById("picture-file", HTMLInputElement);

export const closeLookalikes = () => dialog.close();

/** @param {File} file */
async function searchByPicture(file) {
  const status = el("p", { role: "status" }, "Looking…");
  const list = el("ul", { class: "cards" });
  byId("lookalikes-title").textContent = `Most like ${file.name}`;
  fill(byId("lookalikes-found"), status, list);
  clearAlert();
  dialog.showModal();
  try {
    await openNewest(); // An older edition would deny having a print that came in last night.
    fill(list, matchCards(await studio().similarToFile(file), "design"));
  } catch (error) {
    showAlert(messageOf(error), () => searchByPicture(file));
  }
  status.remove();
}

byId("by-picture").addEventListener("click", () => chooser.click());
byId("close-lookalikes").addEventListener("click", closeLookalikes);
chooser.addEventListener("change", () => {
  const file = chooser.files?.[0];
  chooser.value = "";
  if (file) searchByPicture(file);
});

// The controls above the grid: the tabs, the search box, the order and the kind of picture.

import { address } from "./address.js";
import { showAlert } from "./alerts.js";
import { catalogue } from "./catalogue.js";
import { nextInQueue } from "./detail/queue.js";
import { byId, el, fill, typedById } from "./dom.js";
import { openNewest } from "./editions.js";
import { focusCard } from "./gallery/grid.js";
import { hasShortcuts, remember } from "./preferences.js";
import { words } from "./words.js";

const TYPING_PAUSE = 150; // milliseconds without a key before a search starts
const SEARCH_PAUSE = 1000; // milliseconds without a key before further typing is a new search

const searchBox = typedById("search", HTMLInputElement);
const sortMenu = typedById("sort", HTMLSelectElement);
const shortcuts = typedById("shortcuts", HTMLInputElement);
const tabs = [...byId("tabs").querySelectorAll("button")];
const pictureKinds = [...byId("picture-kinds").querySelectorAll("button")];
const cardUnits = [...byId("card-units").querySelectorAll("button")];

/** The address that typing last led to, while more typing would still belong to the same search. */
let unfinishedSearch = "";
let lastKeyTime = 0;
let typingTimer = 0;
/** The address's text when the search box last agreed with it. */
let shownText = "";

/** Set up whatever depends on the catalogue's edition. */
export function layOutControls() {
  const { title, sorts } = catalogue.about;
  document.title = byId("title").textContent = title || "Archive Lattice";
  fill(
    sortMenu,
    sorts.map(([value, label]) => el("option", { value }, label ?? words.label(value))),
  );
}

/** Make the controls say what the address says. */
export function drawControls() {
  for (const button of tabs) button.ariaPressed = String(button.value === address.tab());
  for (const button of pictureKinds) button.ariaPressed = String(button.value === address.get("show"));
  for (const button of cardUnits) button.ariaPressed = String(button.value === address.get("each"));
  byId("card-units").hidden = !catalogue.about.hasViews || address.isReviewing();
  byId("gallery").hidden = address.tab() === "problems";
  byId("problems").hidden = address.tab() !== "problems";
  sortMenu.value = address.sort();
  const text = address.all("search").join(" ");
  if (text !== shownText) {
    clearTimeout(typingTimer);
    searchBox.value = shownText = text;
  }
}

/** Each search is one step for the Back button, however many keys it took. */
function search() {
  clearTimeout(typingTimer);
  const text = searchBox.value.trim();
  if (text === shownText) return;
  const continues =
    location.hash === unfinishedSearch && (text.startsWith(shownText) || shownText.startsWith(text));
  shownText = text;
  address.set({ search: text, view: address.isReviewing() && "review" }, { replace: continues });
  unfinishedSearch = location.hash;
}

/** @param {string} tab */
async function openTab(tab) {
  address.set({ view: tab, sort: null });
  // Nobody wants yesterday's problems, so that tab does not wait for the new edition to be accepted.
  // The tabs can also be clicked before the first edition has arrived.
  if (tab === "problems" || !catalogue.about) await openNewest();
  if (tab === "review") {
    const { id, hasMore } = await nextInQueue();
    if (id && address.isReviewing()) address.set({ open: id });
    else if (hasMore) showAlert("The images that are left are open in other curators’ queues.");
  }
}

searchBox.addEventListener("input", ({ timeStamp }) => {
  if (timeStamp - lastKeyTime > SEARCH_PAUSE) unfinishedSearch = "";
  lastKeyTime = timeStamp;
  clearTimeout(typingTimer);
  typingTimer = setTimeout(search, TYPING_PAUSE);
});
searchBox.addEventListener("change", () => {
  search();
  unfinishedSearch = "";
});
searchBox.addEventListener("keydown", ({ key }) => key === "ArrowDown" && focusCard());
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !hasShortcuts() || document.querySelector("input:focus, dialog[open]")) return;
  event.preventDefault();
  searchBox.focus();
});

sortMenu.addEventListener("change", () => address.set({ sort: sortMenu.value }));
for (const button of tabs) button.addEventListener("click", () => openTab(button.value));
for (const button of pictureKinds)
  button.addEventListener("click", () => address.set({ show: button.value }));
for (const button of cardUnits) button.addEventListener("click", () => address.set({ each: button.value }));
byId("show-filters").addEventListener("click", () => {
  byId("show-filters").ariaExpanded = String(byId("sidebar").classList.toggle("open"));
});
byId("skip").addEventListener("click", (event) => {
  event.preventDefault(); // Following the link would replace the filters in the address.
  byId(address.tab() === "problems" ? "problems" : "results").focus();
});
shortcuts.checked = hasShortcuts();
shortcuts.addEventListener("change", () => remember("shortcuts", shortcuts.checked ? "on" : "off"));

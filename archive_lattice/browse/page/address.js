// All that the page shows follows from its address: the filters, the view, the order and the open image.

import { catalogue, isLive } from "./catalogue.js";

/** @typedef {Record<string, string | number | string[] | false | null | undefined>} Changes */

const current = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name */
const all = (name) => current().getAll(name);

/** @param {string} name */
const get = (name) => current().get(name) ?? "";

/**
 * The address after some changes. A name that is given an empty value is removed.
 * @param {Changes} changes
 */
function after(changes) {
  const parameters = current();
  for (const [name, values] of Object.entries(changes)) {
    parameters.delete(name);
    for (const value of [values].flat().filter(Boolean)) parameters.append(name, String(value));
  }
  return `#${parameters}`;
}

/**
 * Go to a changed address. With `replace`, the Back button skips the present one.
 * @param {Changes} changes
 */
function set(changes, { replace = false } = {}) {
  if (replace) location.replace(after(changes));
  else location.assign(after(changes));
}

/**
 * Add a value, or remove it if it is there under any of its names.
 * @param {string} name
 * @param {string[]} names
 */
function toggle(name, ...names) {
  const others = all(name).filter((value) => !names.includes(value));
  set({ [name]: others.length < all(name).length ? others : [...others, names[0]] });
}

/** The filters that the user chose, as pairs of a name and a value. */
const chosen = () =>
  [...current()].filter(([name, value]) => value && Object.hasOwn(catalogue.about.filters, name));

/** Which tab is showing: "review", "problems", or "" for the gallery. */
const tab = () => (isLive() ? get("view") : "");

const isReviewing = () => tab() === "review";

/** Whether one card stands for all the files of an object. Each view has a repeat of its own to review. */
const isByObject = () => catalogue.about.hasViews && !isReviewing() && get("each") !== "file";

/** The words by which a model ranks the results, if it can. */
const shows = () => (catalogue.about.shows?.obstacle === null ? get("shows") : "");

/** The filters in force. The review queue is the gallery's unreviewed images. */
function filters() {
  const queue = isReviewing() && !get("review") ? [["review", "unreviewed"]] : [];
  const manner = Object.entries({ each: isByObject() ? "object" : "", shows: shows() });
  return new URLSearchParams([...chosen(), ...queue, ...manner.filter(([, value]) => value)]);
}

/** The unit in which sizes are shown: the chosen one, or else that of a size filter. */
function unit() {
  if (!catalogue.about.hasScale) return "px";
  const sizes = chosen().filter(([name]) => catalogue.about.filters[name].sides);
  const units = [get("unit"), ...sizes.map(([, value]) => value.match(/[a-z]*$/)?.[0] || "px")];
  return units.find((one) => ["cm", "in", "px"].includes(one)) ?? "cm";
}

/** The choice in the Sort by menu. */
function sort() {
  return get("sort") || (isReviewing() ? "confidence" : catalogue.about.sorts[0][0]);
}

/** The columns to sort by. Widths are compared as the cards show them, so images with no scale come last. */
function order() {
  const isByWidth = /^-?repeat_width_px$/.test(sort());
  return isByWidth && unit() !== "px" ? `${sort().replace("_px", "_cm")},${sort()}` : sort();
}

export const address = { get, all, after, set, toggle, chosen, tab, isReviewing, filters, unit, sort, order };

// The catalogue's names and numbers in plain words.

/** @import { Card, RepeatSize } from "./types.js" */

import { address } from "./address.js";
import { catalogue } from "./catalogue.js";

const FACETS = new Map(
  Object.entries({
    lattice_class: "Lattice",
    wallpaper_group: "Symmetry",
    mirror: "Mirror repeat",
    bic_ratio: "BIC ratio",
  }),
);
const VALUES = new Map(
  Object.entries({
    regular: "Repeating",
    deformed: "Repeating, draped",
    one_way: "Stripe or border",
    irregular: "No repeat",
    half_drop: "Half-drop",
    drop: "Other drop",
    unreviewed: "Not reviewed",
  }),
);
const SYMMETRIES = new Map(
  Object.entries({
    p1: "no turn or mirror",
    p2: "half turns",
    pm: "parallel mirrors",
    pg: "glides: flipped and shifted",
    cm: "staggered mirrors",
    pmm: "mirrors both ways",
    pmg: "mirrors one way, glides the other",
    pgg: "glides both ways",
    cmm: "staggered mirrors both ways",
    p4: "quarter turns",
    p4m: "quarter turns on mirrors",
    p4g: "quarter turns between mirrors",
    p3: "third turns",
    p3m1: "third turns, all on mirrors",
    p31m: "third turns, some between mirrors",
    p6: "sixth turns",
    p6m: "sixth turns on mirrors",
  }),
);

/** @param {string} name A column's name, such as object_title. */
const label = (name) => (name.charAt(0).toUpperCase() + name.slice(1)).replaceAll("_", " ");

/** @param {string} name */
const facet = (name) => FACETS.get(name) ?? label(name);

/** @param {string} name One of a facet's values, such as half_drop. */
const value = (name) => VALUES.get(name) ?? (SYMMETRIES.has(name) ? name : label(name));

/** @param {string} group */
const symmetry = (group) => SYMMETRIES.get(group);

/** @param {number} amount */
const number = (amount, digits = 0) => amount.toLocaleString("en", { maximumFractionDigits: digits });

/** @param {number} share */
const percent = (share) => `${number(100 * share)}%`;

/**
 * @param {number} amount
 * @param {string} noun
 */
const count = (amount, noun) => `${number(amount)} ${noun}${amount === 1 ? "" : "s"}`;

/** @param {string} moment In ISO 8601. It is shown in the reader's time zone. */
const time = (moment) =>
  new Date(moment).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} path */
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/** @param {Card} image */
const name = (image) => (image.title || fileName(image.path)) + (image.piece ? `, piece ${image.piece}` : "");

/**
 * The repeat's size, or null if it is not known in that unit.
 * @param {RepeatSize} repeat
 * @param {string} unit "px", "cm" or "in".
 */
function size(repeat, unit) {
  const [width, height] =
    unit === "px"
      ? [repeat.repeat_width_px, repeat.repeat_height_px].map((length) => length && number(length))
      : [repeat.repeat_width_cm, repeat.repeat_height_cm].map(
          (length) => length && number(length / catalogue.about.centimetresIn[unit], 1),
        );
  if (width && height) return [width, "×", height, unit].join("\u00a0");
  return width || height ? `every ${width || height} ${unit}` : null;
}

/** @param {RepeatSize} repeat */
const shownSize = (repeat) => size(repeat, address.unit()) ?? size(repeat, "px");

/**
 * A line such as "Half-drop · 12 × 18 cm".
 * @param {Card} image
 */
function summary(image) {
  if (!image.repeat_layout) return value(image.kind);
  return `${image.repeat_layout === "drop" ? "Drop" : value(image.repeat_layout)} · ${shownSize(image)}`;
}

export const words = {
  label,
  facet,
  value,
  symmetry,
  number,
  percent,
  count,
  time,
  fileName,
  name,
  size,
  shownSize,
  summary,
};

// The lengths that size filters take, such as 300px, 20cm or 8in.

import { catalogue } from "./catalogue.js";

/**
 * A length in the unit that the catalogue stores it in.
 * @param {string} text
 * @returns {{amount: number, unit: "px" | "cm"}}
 */
export function parseLength(text) {
  const centimetres = catalogue.about.centimetresIn[text.replace(/^[\d.\s]*/, "").toLowerCase()];
  return { amount: Number.parseFloat(text) * (centimetres ?? 1), unit: centimetres ? "cm" : "px" };
}

/**
 * A length as a number of some unit. It is null between pixels and real lengths, which only an image's own
 * scale can convert.
 * @param {string} text
 * @param {string} unit "px", "cm" or "in".
 */
export function lengthIn(text, unit) {
  const length = parseLength(text);
  if (Number.isNaN(length.amount) || (length.unit === "px") !== (unit === "px")) return null;
  return Number((length.amount / (catalogue.about.centimetresIn[unit] ?? 1)).toFixed(2));
}

// What the words of a search find on an exported site. The rules are the tables of query/words.py.

import { load } from "./data.js";

/**
 * @typedef {object} Vocabulary
 * @property {[own: string, other: string][]} endings
 * @property {number} shortestForm
 * @property {string[]} fillers
 * @property {number} longestName
 * @property {string} years
 * @property {Record<string, [filter: string, value: string]>} meanings
 */
/** @typedef {{text: string, isQuoted?: boolean}} Term */
/** @typedef {{terms: Term[], meaning?: [filter: string, value: string]}} Wish */

/** @type {Vocabulary} */
let vocabulary;

/** The functions below need this to have finished. The first screen does not wait for it. */
export async function loadVocabulary() {
  vocabulary = /** @type {Vocabulary} */ (await load("vocabulary"));
}

/** @param {string} text */
export const lower = (text) => text.normalize().replaceAll("Σ", "σ").toLowerCase();

/**
 * Text without case or accents. Decomposing also splits Korean syllables, so it is composed again.
 * @param {string} text
 */
const plain = (text) => lower(text.normalize("NFD").replace(/\p{M}/gu, "")).replaceAll("ς", "σ");

/**
 * The words outside quotes, and the phrases inside them.
 * @param {string} text
 * @returns {Term[]}
 */
export const termsOf = (text) =>
  text.split(/["“”„«»]/).flatMap((part, place) => {
    const words = part.split(/\s+/).filter(Boolean);
    return place % 2 ? [{ text: words.join(" "), isQuoted: true }] : words.map((word) => ({ text: word }));
  });

/**
 * The test of whether a plain text holds a term anywhere, or its plural or singular as a whole word.
 * @param {Term} term
 * @returns {(text: string) => boolean}
 */
export function holding({ text, isQuoted }) {
  const [{ endings, shortestForm }, word, sought] = [vocabulary, text.toLowerCase(), plain(text)];
  const forms = endings
    .filter(([own]) => !isQuoted && word.endsWith(own))
    .map(([own, other]) => word.slice(0, -own.length) + other)
    .filter((form) => /^\p{L}+$/u.test(form) && form.length >= shortestForm)
    .map((form) => new RegExp(`(^|[^a-z])${plain(form)}([^a-z]|$)`));
  return (held) => held.includes(sought) || forms.some((form) => form.test(held));
}

/**
 * @param {Term[]} terms
 * @returns {Wish["meaning"]}
 */
function meaningOf(terms) {
  const [{ years, meanings }, name] = [vocabulary, terms.map(({ text }) => text).join(" ")];
  if (terms.some(({ isQuoted }) => isQuoted)) return undefined;
  if (new RegExp(`^(${years})$`).test(name)) return ["years", name];
  const key = name.replace(/[-_]/g, " ").replaceAll("'", "");
  return Object.hasOwn(meanings, key) ? meanings[key] : undefined;
}

/**
 * Each thing that a question asks for: its words, and the filter that they name, if any.
 * @param {string} question
 */
export function wishesOf(question) {
  const { longestName, fillers } = vocabulary;
  /** @param {string} word */
  const tidy = (word) =>
    word
      .replace(/[,;?]+$/, "")
      .toLowerCase()
      .replaceAll("–", "-")
      .replaceAll("’", "'");
  const left = termsOf(question).map((term) => (term.isQuoted ? term : { text: tidy(term.text) }));
  /** @type {Wish[]} */
  const wishes = [];
  while (left.length) {
    let count = longestName;
    while (count > 1 && !meaningOf(left.slice(0, count))) count -= 1;
    const terms = left.splice(0, count);
    if (terms[0].isQuoted || !fillers.includes(terms[0].text))
      wishes.push({ terms, meaning: meaningOf(terms) });
  }
  return wishes;
}

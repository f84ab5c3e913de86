// The data files of an exported site, which browse/site/data.py writes. They are scripts, because a page
// that is opened from disk may load scripts but not JSON.

import { el } from "../dom.js";
import { Outdated, persistently, Unanswered } from "../errors.js";

/** Each file hands its value to the script element that loaded it. */
Object.assign(globalThis, {
  /** @param {unknown} value */
  archiveLatticeData: (value) =>
    document.currentScript?.dispatchEvent(new CustomEvent("data", { detail: value })),
});

/** @type {Map<string, Promise<unknown>>} */
const loaded = new Map();
let edition = "";

/**
 * @param {string} src
 * @returns {Promise<unknown>}
 */
function runScript(src) {
  return new Promise((resolve, reject) => {
    // A file that has handed over its value has settled the promise before it finishes loading.
    const finish = () => {
      script.remove();
      reject(new Unanswered("A part of this site could not be loaded."));
    };
    /** @param {CustomEvent} event */
    const ondata = (event) => resolve(event.detail);
    const script = el("script", { src, ondata, onload: finish, onerror: finish });
    document.head.append(script);
  });
}

/** This is the only data file whose name does not change with its content, so no cache may answer for it. */
const newestEdition = async () =>
  String(await persistently(() => runScript(`data/edition.js?${Date.now()}`)));

export const isOutdated = async () => (await newestEdition()) !== edition;

export async function openNewestEdition() {
  const newest = await newestEdition();
  if (newest !== edition) loaded.clear();
  edition = newest;
  return edition;
}

/**
 * The value of one of the edition's files. A failure is not remembered.
 * @param {string} name
 */
export function load(name) {
  const asked = edition;
  const loading =
    loaded.get(name) ??
    persistently(() => runScript(`data/${edition}/${name}.js`)).catch(async (error) => {
      loaded.delete(name);
      throw (await newestEdition()) !== asked ? new Outdated("The site has been updated.") : error;
    });
  loaded.set(name, loading);
  return loading;
}

/**
 * One value of every image, as a function of the image's number.
 * @template [T=string]
 * @param {string} name
 * @returns {Promise<(number: number) => T | null>}
 */
export async function column(name) {
  const { values, codes } = /** @type {{values: T[], codes: number[]}} */ (await load(`column-${name}`));
  return (number) => values[codes[number]];
}

// The filters and facets of an exported site. The export works out every image's fields, and this applies
// the test of each class in query/filters.py and the counting of each class in browse/facets.py.

/** @import { Counts, Facet } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { Refusal } from "../errors.js";
import { parseLength } from "../lengths.js";
import { column } from "./data.js";

const MOST_VALUES = 200; // of one facet

/** @typedef {(number: number) => boolean} Test Whether the image with this number passes. */
/** @typedef {(name: string, values: string[], filters: URLSearchParams) => Promise<Test>} TestMaker */

/** @param {string} text */
const lower = (text) => text.normalize().replaceAll("Σ", "σ").toLowerCase();

/**
 * Text without case or accents. Decomposing also splits Korean syllables, so it is composed again.
 * @param {string} text
 */
const plain = (text) => lower(text.normalize("NFD").replace(/\p{M}/gu, "")).replaceAll("ς", "σ");

/** @param {string} text Words, and phrases in quotes. */
const termsOf = (text) =>
  text
    .split(/["“”„«»]/)
    .flatMap((part, place) => (place % 2 ? part.trim().replace(/\s+/g, " ") : part.split(/\s+/)));

/** @param {string} folder */
const prefixOf = (folder) =>
  folder
    .normalize()
    .split("/")
    .filter(Boolean)
    .map((name) => `${name}/`)
    .join("");

/** @param {string} name */
const recordColumn = (name) => column(`record-${catalogue.about.metadata.indexOf(name)}`);

/**
 * @param {string} name A filter's name, which starts with min or max.
 * @param {number | null} value
 * @param {number} bound
 */
const within = (name, value, bound) =>
  value != null && (name.startsWith("min") ? value >= bound : value <= bound);

/** @type {Record<string, TestMaker>} */
const TESTS = {
  async OneOf(name, values) {
    const field = await column(name);
    return (number) => values.includes(field(number) ?? "");
  },
  Layouts(name, values, filters) {
    const equivalents = values.flatMap((value) => catalogue.about.equivalentLayouts[value]?.[0] ?? []);
    return TESTS.OneOf(name, [...values, ...equivalents], filters);
  },
  async Colours(name, values) {
    /** @type {(number: number) => string[] | null} */
    const field = await column(name);
    return (number) => values.every((value) => field(number)?.includes(value));
  },
  async Bound(name, values) {
    /** @type {(number: number) => number | null} */
    const field = await column(name.replace(/^(min|max)_/, ""));
    return (number) => values.every((value) => within(name, field(number), Number(value)));
  },
  async Folders(name, values) {
    const [field, prefixes] = [await column(name), values.map(prefixOf)];
    return (number) => prefixes.some((prefix) => field(number)?.startsWith(prefix));
  },
  async Words(name, values) {
    const [field, terms] = [await column(name), values.flatMap((value) => termsOf(plain(value)))];
    return (number) => terms.every((term) => field(number)?.includes(term));
  },
  async Size(name, values, filters) {
    return allOf(values.map((value) => sizeTest(name, value, filters.getAll("layout"))));
  },
  async Where(_, values) {
    /** @type {Map<string, string[]>} */
    const wanted = new Map();
    for (const text of values) {
      const [name, value = ""] = text.split(/=(.*)/s);
      if (!catalogue.about.metadata.includes(name))
        throw new Refusal(`This site cannot filter by “${text}”.`);
      wanted.set(name, [...(wanted.get(name) ?? []), lower(value)]);
    }
    return allOf([...wanted].map(([name, alternatives]) => recordTest(name, alternatives)));
  },
};

/**
 * @param {string} name A column of the metadata.
 * @param {string[]} alternatives In lower case.
 * @returns {Promise<Test>}
 */
async function recordTest(name, alternatives) {
  const field = await recordColumn(name);
  return (number) => alternatives.includes(lower(field(number) ?? ""));
}

/**
 * Tests the longest of the filter's sides, measured as the layout that was asked for would quote it.
 * @param {string} name
 * @param {string} length
 * @param {string[]} layouts
 * @returns {Promise<Test>}
 */
async function sizeTest(name, length, layouts) {
  const { amount, unit } = parseLength(length);
  const sides = catalogue.about.filters[name].sides ?? [];
  const fields = await Promise.all(sides.map((side) => column(`repeat_${side}_${unit}`)));
  const layoutOf = await column("layout");
  return (number) => {
    const layout = layoutOf(number) ?? "";
    const [other, width, height] = catalogue.about.equivalentLayouts[layout] ?? [];
    const factors =
      layouts.includes(other) && !layouts.includes(layout) ? { width, height } : { width: 1, height: 1 };
    const lengths = sides.map((side, place) => Number(fields[place](number)) * factors[side]);
    return within(name, Math.max(...lengths) || null, amount);
  };
}

/**
 * @param {Promise<Test>[]} promised
 * @returns {Promise<Test>}
 */
async function allOf(promised) {
  const tests = await Promise.all(promised);
  return (number) => tests.every((test) => test(number));
}

/**
 * The test of all the filters. It loads only the columns that they need.
 * @param {URLSearchParams} chosen
 */
export function passing(chosen) {
  const hidesMissing = catalogue.about.missing > 0 && !chosen.has("status");
  const filters = hidesMissing
    ? new URLSearchParams([...chosen, ["status", "ok"], ["status", "failed"]])
    : chosen;
  return allOf(
    [...new Set(filters.keys())]
      .filter((name) => name !== "each")
      .map(async (name) => {
        const makeTest = TESTS[catalogue.about.filters[name].test];
        if (!makeTest) throw new Refusal(`This site cannot filter by ${name}.`);
        return makeTest(name, filters.getAll(name), filters);
      }),
  );
}

/**
 * The filters under which a facet is counted. Its own are left out, so that its alternatives stay in view.
 * @param {Facet} facet
 * @param {URLSearchParams} filters
 */
function otherFilters(facet, filters) {
  if (["colour", "folder"].includes(facet.key)) return filters; // A second choice narrows these.
  const others = [...filters].filter(([name, value]) =>
    facet.column ? !(name === "where" && value.startsWith(`${facet.column}=`)) : !name.endsWith(facet.key),
  );
  if (facet.key !== "layout") return new URLSearchParams(others);
  // Sizes are measured as the chosen layout quotes them, so this is counted as if each were chosen.
  const chosen = filters.getAll("layout").filter((name) => name in catalogue.about.equivalentLayouts);
  const layouts = [...(chosen.length ? chosen : ["half_drop"]), "straight", "drop", "stripe"];
  return new URLSearchParams([...others, ...layouts.map((layout) => ["layout", layout])]);
}

/**
 * The value or values under which an image is counted.
 * @param {Facet} facet
 * @param {URLSearchParams} filters
 * @returns {Promise<(number: number) => string | string[] | number | null>}
 */
async function facetValues(facet, filters) {
  if (facet.column) return recordColumn(facet.column);
  const field = await column(facet.key);
  if (facet.key === "layout") return (number) => (field(number) === "brick" ? "half_drop" : field(number));
  if (facet.key === "colour") return (number) => [...new Set(field(number))];
  if (facet.key === "bic_ratio") {
    const inner = catalogue.about.edges.slice(1, -1);
    return (number) =>
      field(number) == null ? null : inner.findLastIndex((edge) => Number(field(number)) >= edge) + 1;
  }
  if (facet.key === "folder") {
    const parent = prefixOf(filters.get("folder") ?? "");
    return (number) =>
      field(number)?.slice(0, Math.max(field(number)?.indexOf("/", parent.length) ?? 0, 0)) ?? null;
  }
  return field;
}

/**
 * @param {Facet} facet
 * @param {URLSearchParams} filters
 * @param {number[]} numbers Those of all the images.
 * @returns {Promise<Counts[string]>}
 */
export async function tally(facet, filters, numbers) {
  const [passes, valuesOf] = await Promise.all([
    passing(otherFilters(facet, filters)),
    facetValues(facet, filters),
  ]);
  /** @type {Map<string | number, number>} */
  const counts = new Map();
  for (const value of numbers.filter(passes).flatMap((number) => valuesOf(number))) {
    if (value != null && value !== "") counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1)).slice(0, MOST_VALUES);
}

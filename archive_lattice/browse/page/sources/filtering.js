// The filters and facets of an exported site. The export works out every image's fields, and this applies
// the test of each class in query/filters.py and the counting of each class in browse/facets.py.

/** @import { Counts, Facet } from "../types.js" */
/** @import { Term } from "./questions.js" */

import { catalogue } from "../catalogue.js";
import { Refusal } from "../errors.js";
import { parseLength } from "../lengths.js";
import { words } from "../words.js";
import { column } from "./data.js";
import { holding, loadVocabulary, lower, termsOf, wishesOf } from "./questions.js";

const MOST_VALUES = 200; // of one facet

/** @typedef {(number: number) => boolean} Test Whether the image with this number passes. */
/** @typedef {(name: string, values: string[], filters: URLSearchParams) => Promise<Test>} TestMaker */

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
  Words: (_, values) => writtenTest(values.flatMap(termsOf)),
  async Search(_, values, filters) {
    const tests = values.flatMap(wishesOf).map(async ({ terms, meaning }) => {
      const written = await writtenTest(terms);
      if (!meaning) return written;
      const [name, value] = meaning;
      const meant = await TESTS[catalogue.about.filters[name].test](name, [value], filters);
      return (/** @type {number} */ number) => meant(number) || written(number);
    });
    return allOf(tests);
  },
  async Years(name, values) {
    /** @type {(number: number) => (number | null)[] | null} */
    const field = await column(name);
    const periods = values.map(periodOf);
    return (number) => {
      const [from, to] = field(number) ?? [];
      const overlaps = (/** @type {number[]} */ [first, last]) =>
        (to ?? Infinity) >= first && (from ?? -Infinity) <= last;
      return (from ?? to) != null && periods.some(overlaps);
    };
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
 * @param {Term[]} terms
 * @returns {Promise<Test>}
 */
async function writtenTest(terms) {
  const [field, tests] = [await column("text"), terms.map(holding)];
  return (number) => tests.every((holds) => holds(field(number) ?? ""));
}

/** @param {string} text Such as 1930-1939, 1930- or a period that a search knows, such as 1930s. */
function periodOf(text) {
  const years = wishesOf(text)[0]?.meaning?.[1] ?? text;
  const [, first, dash, last] = years.match(/^(\d*)(-?)(\d*)$/) ?? [];
  if (!first && !last) throw new Refusal(`This site cannot filter by the years “${text}”.`);
  return [Number(first || -Infinity), Number((dash ? last : first) || Infinity)];
}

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
export async function passing(chosen) {
  if (["search", "text", "years"].some((name) => chosen.has(name))) await loadVocabulary();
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
 * A sentence on the cloths that a range of years passes over, if there are any.
 * @param {URLSearchParams} filters
 * @param {number[]} numbers Those of all the cloths.
 */
export async function undated(filters, numbers) {
  if (!filters.has("years")) return [];
  const others = new URLSearchParams([...filters].filter(([name]) => name !== "years"));
  const [passes, yearsOf] = await Promise.all([passing(others), column("years")]);
  const count = numbers.filter(
    (one) => passes(one) && [...(yearsOf(one) ?? [])].every((year) => year == null),
  ).length;
  return count ? [`Passed over ${words.count(count, "row")} with no date that gives a year.`] : [];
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
  const [passes, valuesOf, cardOf] = await Promise.all([
    passing(otherFilters(facet, filters)),
    facetValues(facet, filters),
    filters.get("each") === "object" ? column("object") : String,
  ]);
  /** @type {Map<string | number, Set<string | null>>} */
  const cards = new Map();
  for (const number of numbers.filter(passes)) {
    for (const value of [valuesOf(number)].flat()) {
      if (value != null && value !== "")
        cards.set(value, (cards.get(value) ?? new Set()).add(cardOf(number)));
    }
  }
  /** @type {Counts[string]} */
  const counts = [...cards].map(([value, { size }]) => [value, size]);
  return counts.sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1)).slice(0, MOST_VALUES);
}

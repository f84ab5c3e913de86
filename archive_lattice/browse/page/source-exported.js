// The catalogue, from the data files of an exported site. The export defines the filters and works out
// every image's fields; this applies the test of each class in catalogue/filters.py.
"use strict";

const source = (() => {
  const PAGE_ROWS = 60;
  const received = new Map();
  const loading = new Map();
  let cards, orders;

  function load(name) {
    if (!loading.has(name)) {
      loading.set(
        name,
        new Promise((resolve, reject) => {
          document.head.append(
            el("script", {
              src: `data/${name}.js`,
              onload: () => resolve(received.get(name)),
              onerror: () => reject(new Error(`The file data/${name}.js is missing from this site.`)),
            }),
          );
        }),
      );
    }
    return loading.get(name);
  }

  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const within = (name, value, bound) =>
    value != null && (name.startsWith("min") ? value >= bound : value <= bound);
  const prefixOf = (folder) =>
    folder
      .normalize()
      .split("/")
      .filter(Boolean)
      .map((name) => `${name}/`)
      .join("");
  const recorded = (card, column) => card.record[source.about.metadata.indexOf(column)];

  /** A side of the repeat, as the layout that was asked for would quote it. */
  function quoted(card, side, unit, layouts) {
    const [other, across, down] = source.about.equivalentLayouts[card.repeat_layout] ?? [];
    const isRenamed = layouts.includes(other) && !layouts.includes(card.repeat_layout);
    return card[`repeat_${side}_${unit}`] * (!isRenamed ? 1 : side === "width" ? across : down);
  }

  // Each takes a filter's name and values, and returns a test of one card.
  const TESTS = {
    OneOf: (name, values) => (card) => values.includes(card.fields[name]),
    Layouts: (name, values) =>
      TESTS.OneOf(
        name,
        values.flatMap((value) => [value, source.about.equivalentLayouts[value]?.[0]]),
      ),
    Colours: (name, values) => (card) => values.every((value) => card.fields[name]?.includes(value)),
    Bound: (name, values) => (card) =>
      values.every((value) => within(name, card.fields[name], Number(value))),
    Folders(name, values) {
      const prefixes = values.map(prefixOf);
      return (card) => prefixes.some((prefix) => card.fields[name].startsWith(prefix));
    },
    Words(name, values) {
      const wanted = plain(values.join(" ")).split(/\s+/);
      return (card) => wanted.every((word) => card.fields[name].includes(word));
    },
    Size(name, values, filters) {
      const layouts = filters.getAll("layout");
      const bounds = values.map((value) => {
        const centimetres = source.about.centimetresIn[value.replace(/^[\d.\s]*/, "")];
        return [centimetres ? "cm" : "px", parseFloat(value) * (centimetres ?? 1)];
      });
      return (card) =>
        bounds.every(([unit, bound]) => {
          const sides = source.about.filters[name].sides.map((side) => quoted(card, side, unit, layouts));
          return within(name, Math.max(...sides) || null, bound);
        });
    },
    Where(name, values) {
      const wanted = new Map();
      for (const text of values) {
        const [column, value] = text.split(/=(.*)/s);
        if (!source.about.metadata.includes(column)) throw new Error(`This site cannot filter by “${text}”.`);
        wanted.set(column, [...(wanted.get(column) ?? []), value?.toLowerCase()]);
      }
      return (card) =>
        [...wanted].every(([column, any]) => any.includes((recorded(card, column) ?? "").toLowerCase()));
    },
  };

  function passing(filters) {
    if (!filters.has("status"))
      filters = new URLSearchParams([...filters, ["status", "ok"], ["status", "failed"]]);
    const tests = [...new Set(filters.keys())].map((name) =>
      TESTS[source.about.filters[name].test](name, filters.getAll(name), filters),
    );
    return (card) => tests.every((test) => test(card));
  }

  /** As in browse/facets.py: which of the filters a facet leaves out, and a card's values for it. */
  function facetRule({ key, column }, filters) {
    if (column)
      return [
        (name, value) => name === "where" && value.startsWith(`${column}=`),
        (card) => recorded(card, column),
      ];
    if (key === "folder") {
      const parent = prefixOf(filters.get(key) ?? "");
      return [
        () => false,
        ({ fields }) => fields.folder.slice(0, Math.max(fields.folder.indexOf("/", parent.length), 0)),
      ];
    }
    if (key === "bic_ratio") {
      const inner = source.about.edges.slice(1, -1);
      const bin = ({ bic_ratio }) =>
        bic_ratio == null ? null : inner.filter((edge) => bic_ratio >= edge).length;
      return [(name) => name.endsWith(key), bin];
    }
    return [(name) => name === key && key !== "colour", (card) => [...new Set([card.fields[key]].flat())]];
  }

  function tally(facet, filters) {
    const [isOwn, valuesOf] = facetRule(facet, filters);
    const others = new URLSearchParams([...filters].filter((pair) => !isOwn(...pair)));
    const counts = new Map();
    for (const value of cards.filter(passing(others)).flatMap(valuesOf)) {
      if (value != null && value !== "") counts.set(value, (counts.get(value) ?? 0) + 1);
    }
    return [...counts].sort(([a, many], [b, more]) => more - many || (a < b ? -1 : 1));
  }

  return {
    isLive: false,
    receive: (name, data) => received.set(name, data),
    async start() {
      ({ about: this.about, cards, orders } = await load("catalogue"));
    },

    async search(filters, sort, offset) {
      const found = (orders[sort] ?? orders.path).map((number) => cards[number]).filter(passing(filters));
      return { total: found.length, cards: found.slice(offset, offset + PAGE_ROWS) };
    },
    counts: async (filters) =>
      Object.fromEntries(source.about.facets.map((facet) => [facet.key, tally(facet, filters)])),

    async details(path) {
      const card = cards.find((card) => card.path === path);
      if (!card) throw new Error(`${path} is not on this site.`);
      return { ...card, ...(await load(`details-${card.shard}`))[path] };
    },
    similar: async (image, by) =>
      (image.matches[by] ?? []).map(([number, distance]) => ({ ...cards[number], distance })),
    picture: (column, image) => image[column],
    show: (element, column, image) => Object.assign(element, { loading: "lazy", src: image[column] }),
    large: (image, region) => (region ? null : image.large),
  };
})();

// The catalogue, from the server of `archive-lattice browse`.
"use strict";

const source = (() => {
  // A request costs the browser more than a picture does, so cards ask for theirs together.
  const BATCH = 12;
  const MOST_KEPT = 600; // pictures, so that cards which outlast a change of filter do not blink
  const waiting = { thumbnail: [], preview: [] };
  const kept = new Map();

  async function ask(route, parameters = {}, options = {}) {
    const response = await fetch(`${route}?${new URLSearchParams(parameters)}`, options).catch(() => {
      throw new Error("The server is not answering. Start “archive-lattice browse” again.");
    });
    if (!response.ok) throw new Error((await response.json()).error);
    return response;
  }

  const get = async (name, parameters) => (await ask(`api/${name}`, parameters)).json();
  const post = async (name, body) => (await ask(`api/${name}`, {}, { method: "POST", body })).json();
  const picture = (route, image, extra) =>
    `${route}?${new URLSearchParams({ path: image.path, v: image.version, ...extra })}`;

  /** Give a card's img element its picture. */
  function show(element, column, image) {
    const key = `${column} ${image.version}`;
    if (kept.has(key)) element.src = kept.get(key);
    else if (waiting[column].push({ element, key, path: image.path }) === 1) {
      // Two at a time, so that those in view come first.
      queueMicrotask(() => Promise.all([fetchWaiting(column), fetchWaiting(column)]));
    }
  }

  async function fetchWaiting(column) {
    while (waiting[column].length) {
      const batch = waiting[column].splice(0, BATCH);
      const paths = batch.map(({ path }) => path);
      const pictures = await post("pictures", JSON.stringify({ column, paths })).catch((error) => {
        waiting[column] = []; // or later cards would wait behind these for ever
        throw error;
      });
      if (kept.size > MOST_KEPT) kept.clear();
      for (const { element, key, path } of batch.filter(({ path }) => pictures[path])) {
        element.src = `data:image/jpeg;base64,${pictures[path]}`;
        kept.set(key, element.src);
      }
    }
  }

  return {
    isLive: true,
    async start() {
      this.about = await get("about");
    },
    search: (filters, sort, offset) => get("search", [...filters, ["sort", sort], ["offset", offset]]),
    counts: (filters) => get("counts", filters),
    details: (path) => get("details", { path }),
    similar: (image, by) => get("similar", { path: image.path, by }),
    picture,
    show,
    large: (image, region) => picture("large", image, region && { region }),

    problems: () => get("problems"),
    similarToFile: (file) => post("similar", file),
    review: ({ path, image_hash }, decision) =>
      post("review", JSON.stringify({ path, image_hash, ...decision })),
    tile: async (image) => (await ask("tile", { path: image.path })).blob(),
  };
})();

// The catalogue, from the server of `archive-lattice browse`.
"use strict";

const source = (() => {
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
    large: (image, region) => picture("large", image, region && { region }),

    problems: () => get("problems"),
    similarToFile: (file) => post("similar", file),
    review: ({ path, image_hash }, decision) =>
      post("review", JSON.stringify({ path, image_hash, ...decision })),
    tile: async (image) => (await ask("tile", { path: image.path })).blob(),
  };
})();

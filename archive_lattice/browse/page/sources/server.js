// The catalogue, from the server of `archive-lattice browse`.

/** @import { Source } from "../types.js" */

import { placeOf } from "../detail/geometry.js";
import { LINGERING, Outdated, pause, persistently, Refusal, Unanswered } from "../errors.js";
import { recall, remember } from "../preferences.js";
import { batchedPictures } from "./batches.js";

const GONE = 410;

// The token is not kept in a cookie, which the browser would also send to other users' ports.
const given = new URLSearchParams(location.search).get("token");
const token = given ?? recall("token") ?? "";
let edition = "";
let lastDecision = 0;

/** @typedef {Record<string, string> | string[][] | URLSearchParams} Parameters */

/**
 * @param {string} route
 * @param {Parameters} [parameters]
 */
const addressOf = (route, parameters) =>
  `${route}?${new URLSearchParams([...new URLSearchParams(parameters), ["edition", edition], ["token", token]])}`;

/**
 * @param {string} route
 * @param {Parameters} [parameters]
 * @param {RequestInit} [options]
 */
async function ask(route, parameters, options) {
  let response, content;
  try {
    response = await fetch(addressOf(route, parameters), options);
    content = await response.blob();
  } catch (error) {
    if (options?.signal?.aborted) throw error;
    throw new Unanswered(
      "The server is not answering. If it has stopped, start “archive-lattice browse” again.",
    );
  }
  if (response.ok) return { content, description: response.headers.get("X-Description") ?? "" };
  if (content.type !== "application/json")
    throw new Unanswered(`The request failed with status ${response.status}.`);
  const { error } = JSON.parse(await content.text());
  throw response.status === GONE ? new Outdated(error) : new Refusal(error);
}

/** @param {{content: Blob}} reply */
const parsed = async ({ content }) => JSON.parse(await content.text());

/**
 * @param {string} name
 * @param {Parameters} [parameters]
 */
const get = (name, parameters) => persistently(() => ask(`api/${name}`, parameters)).then(parsed);

/**
 * @param {string} name
 * @param {BodyInit} body
 * @param {Parameters} [parameters]
 */
const post = (name, body, parameters) =>
  ask(`api/${name}`, parameters, { method: "POST", body }).then(parsed);

/** @type {Source} */
export const serverSource = {
  async open() {
    const about = await get("about");
    if (about.edition !== edition) ({ edition, lastDecision } = about);
    remember("token", token);
    return about;
  },
  async news() {
    const news = await get("news", { since: String(lastDecision) });
    lastDecision = news.lastDecision;
    return news;
  },
  search: (filters, sort, after = "") => get("search", [...filters, ["sort", sort], ["id", after]]),
  place: (filters, sort, id) => get("place", [...filters, ["sort", sort], ["id", id]]),
  counts: (filters) => get("counts", filters),
  omissions: (filters) => get("omissions", filters),
  details: (id) => get("details", { id }),
  similar: ({ id }, by) => get("similar", { id, by }),

  picture: (column, { id, version }) => addressOf(column, { id, v: version }),
  show: batchedPictures((column, ids) =>
    persistently(() => post("pictures", JSON.stringify({ column, ids }))),
  ),
  async large({ path, version }, region, signal) {
    await pause(LINGERING);
    const parameters = { id: path, v: version, region: region?.join() ?? "" };
    const { content } = await persistently(() => ask("large", parameters, { signal }));
    const picture = URL.createObjectURL(content);
    signal.addEventListener("abort", () => URL.revokeObjectURL(picture));
    return picture;
  },

  studio: {
    problems: () => get("problems"),
    similarToFile: (file) => post("similar", file),
    arrange: ({ id }, change, curator) => post("arrange", JSON.stringify({ id, curator, ...change })),
    async tile({ id }) {
      const { content, description } = await ask("tile", { id });
      return { file: content, ...JSON.parse(description) };
    },
    offer: (filters, sort, turn) =>
      persistently(() => post("offer", JSON.stringify(turn), [...filters, ["sort", sort]])),
    hold: (turn) => post("hold", JSON.stringify(turn)),
    decide(image, verdict, curator) {
      const { path, seen } = image;
      const piece = image.piece && placeOf(image);
      return post("review", JSON.stringify({ path, piece, curator, seen, ...verdict }));
    },
  },
};

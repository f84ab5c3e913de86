// The source that the page reads, and the edition of the catalogue that it is showing.

/** @import { About, Source } from "./types.js" */

/** Both are set before anything is drawn. */
export const catalogue = /** @type {{source: Source, about: About}} */ ({});

/** Whether the page has a server behind it, as opposed to being an exported site. */
export const isLive = () => Boolean(catalogue.source.studio);

/** What only the server can do. */
export function studio() {
  if (!catalogue.source.studio) throw new Error("An exported site cannot do that.");
  return catalogue.source.studio;
}

// Who decided what about an image, and the name under which this browser's decisions are kept.

/** @import { Decision, Details } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { el } from "../dom.js";
import { recall, remember } from "../preferences.js";
import { words } from "../words.js";
import { browserTag } from "./queue.js";

const OUTCOMES = {
  confirmed: "Confirmed",
  runner_up: "Corrected to the runner-up",
  redrawn: "Corrected with new arrows",
  irregular: "Marked as having no repeat",
  box: "Boxed",
  removed: "A box was deleted",
  one_cloth: "Marked as one cloth",
  pieces: "Confirmed as a page of pieces",
  undo: "Undone",
};

/** Two people who share a server and give no name must still be told apart, so the browser is part of it. */
export const curator = () => recall("curator") || `${catalogue.about.login} (browser ${browserTag()})`;

/** @param {string} name */
export const setCurator = (name) => remember("curator", name.trim().normalize());

/**
 * Whether this curator may undo the decision in force. One from before names were kept is anybody's.
 * @param {Details} image
 */
export const mayUndo = ({ standing }) => Boolean(standing && [curator(), null].includes(standing.curator));

/**
 * A phrase such as "Confirmed by Ada on 2 Jan 2027, 14:05".
 * @param {Decision} decision
 * @param {Details} image The one whose history it is in.
 */
export function describe({ review, piece, curator: name, made_at: time }, image) {
  const isOfItsPage =
    image.piece && !piece && ["confirmed", "runner_up", "redrawn", "irregular"].includes(review);
  const who = name && `by ${name === curator() ? "you" : name}`;
  return [isOfItsPage && "The whole page:", OUTCOMES[review], who, time && `on ${words.time(time)}`]
    .filter(Boolean)
    .join(" ");
}

/**
 * The image's decisions, newest first.
 * @param {Details} image
 */
export const historyList = (image) =>
  el(
    "ul",
    { id: "history" },
    image.history?.toReversed().map((decision) => el("li", null, describe(decision, image))),
  );

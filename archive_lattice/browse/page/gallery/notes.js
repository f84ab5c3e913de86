// What a researcher should know of the results: that their order is a guess, and what the filters passed over.

import { address } from "../address.js";
import { catalogue } from "../catalogue.js";
import { byId, el, fill } from "../dom.js";
import { view } from "../views.js";

function aboutShows() {
  const { shows } = catalogue.about;
  return address.get("shows") && (shows ? (shows.obstacle ?? shows.guess) : "");
}

export const notes = view(
  () => [address.filters(), address.get("shows")],
  async () => {
    // A filter that is refused is explained by the grid.
    const omissions = address.chosen().length
      ? catalogue.source.omissions(address.filters()).catch(() => [])
      : [];
    return [aboutShows(), ...(await omissions)];
  },
  (sentences) =>
    fill(
      byId("notes"),
      sentences.map((sentence) => sentence && el("p", { class: "note" }, sentence)),
    ),
);

// The Problems tab: how the last run ended, and every file or folder that needs attention.

/** @import { Problems, Run, Trouble } from "./types.js" */

import { studio } from "./catalogue.js";
import { byId, el, fill } from "./dom.js";
import { onDecisions } from "./editions.js";
import { view } from "./views.js";
import { words } from "./words.js";

const UNFINISHED = {
  running: "A run is in progress",
  stopped: "The last run stopped",
  interrupted: "The last run was interrupted",
  killed: "The last run was killed",
};

/** @param {Problems} problems */
function headline({ run, troubles }) {
  if (!run) return "There is no report of a run";
  if (run.outcome !== "done") return UNFINISHED[run.outcome];
  if (troubles.some((trouble) => trouble.needsPerson)) return "The last run finished, with problems";
  return troubles.length ? "The last run finished" : "Every file was read";
}

/** @param {Run} run */
function runSummary({ outcome, started, error }) {
  const caveat =
    outcome === "done" ? "" : " It has not been through the whole archive, so this list may be incomplete.";
  return [
    error && el("p", { class: "error" }, error),
    el("p", null, "The run began on ", el("time", { datetime: started }, words.time(started)), `.${caveat}`),
  ];
}

/** @param {Trouble} trouble */
function troubleSection({ title, advice, total, items, dated }) {
  const lines = items.map(({ name, note, date, isImage }) => {
    const remarks = [note, date && `${dated} ${words.time(date)}`].filter(Boolean).join(" · ");
    const label = isImage
      ? el("a", { href: `#${new URLSearchParams({ view: "problems", open: name })}` }, name)
      : el("span", null, name);
    return el("li", null, label, remarks && el("small", null, remarks));
  });
  return el(
    "section",
    null,
    el("h3", null, title, el("span", { class: "count" }, words.number(total))),
    advice && el("p", null, advice),
    el("ul", null, lines),
    total > items.length && el("p", null, `And ${words.number(total - items.length)} more.`),
  );
}

/** Whether the list has images that can be opened, and so may be shortened by a review. */
let listsImages = false;

/** @param {Problems} found */
function draw(found) {
  const { run, troubles, count } = found;
  listsImages = troubles.some(({ items }) => items.some(({ isImage }) => isImage));
  fill(byId("problem-count"), count && words.number(count)).hidden = !count;
  fill(
    byId("problems"),
    el("h2", null, headline(found)),
    run && runSummary(run),
    troubles.map(troubleSection),
  );
}

export const problems = view(
  () => [],
  () => studio().problems(),
  draw,
);

onDecisions(() => listsImages && problems.refresh());

// The files that failed, by cause, and the images that have changed since they were reviewed.
"use strict";

const problems = (() => {
  function group(title, items, note) {
    return el(
      "section",
      null,
      el("h3", null, title, el("span", { class: "count" }, words.number(items.length))),
      note && el("p", null, note),
      el(
        "ul",
        null,
        items.map((item) => el("li", null, item)),
      ),
    );
  }

  async function update() {
    const { total, failed, changed } = await source.problems();
    const causes = new Map();
    for (const { path, error, will_retry } of failed) {
      const cause =
        error[0].toUpperCase() + error.slice(1) + (will_retry ? " (the next run will try again)" : "");
      causes.set(cause, [...(causes.get(cause) ?? []), path]);
    }
    const count = total + changed.length;
    Object.assign(byId("problem-count"), { textContent: words.number(count), hidden: !count });
    fill(
      byId("problems"),
      el("h2", null, total ? `${words.count(total, "file")} could not be read` : "Every file was read"),
      total > failed.length &&
        el(
          "p",
          null,
          `Here are ${words.number(failed.length)}. For all, run “archive-lattice query OUT --status failed”.`,
        ),
      [...causes]
        .sort(([, some], [, others]) => others.length - some.length)
        .map(([cause, paths]) => group(cause, paths)),
      changed.length > 0 &&
        group(
          "Changed since a curator reviewed them",
          changed.map((path) => el("a", { href: state.address({ open: path }) }, path)),
          "The correction is kept, and applies again if the earlier image comes back. Review the new image to clear it from this list.",
        ),
    );
  }

  return { update };
})();

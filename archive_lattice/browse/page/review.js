// A curator's decision on the open image. New vectors are a draft, seen over the cloth, until they are saved.
"use strict";

const review = (() => {
  const OUTCOMES = {
    confirmed: "Confirmed",
    runner_up: "Corrected to the runner-up",
    redrawn: "Corrected with new arrows",
    irregular: "Marked as having no repeat",
  };
  let image;
  let draft = null; // "runner_up" or "redrawn"
  let previous = null; // in the queue, the image decided just before this one
  let isSaving = false;

  function action(label, key, onclick, more) {
    return el(
      "button",
      { "aria-keyshortcuts": key, "data-key": label, onclick, ...more },
      label,
      el("kbd", null, key === "Escape" ? "Esc" : key),
    );
  }

  async function decide(subject, decision) {
    if (isSaving) return;
    isSaving = true;
    byId("review").ariaBusy = "true";
    try {
      const decided = await source.review(subject, decision);
      grid.replace(decided);
      const advances =
        state.isReviewing() && decision.review !== "undo" && state.get("open") === decided.path;
      const next = advances && (await grid.neighbour(decided.path, 1));
      previous = next ? decided : null;
      if (state.get("open") === subject.path || decision.review === "undo")
        await detail.goTo(next || decided);
      filterPanel.update();
    } catch (error) {
      draw(error.message);
    } finally {
      isSaving = false;
      byId("review").ariaBusy = "false";
    }
  }

  function propose(kind, vectors, options) {
    const changesPanel = draft !== kind || vectors.length !== stage.vectors().length;
    draft = kind;
    stage.propose(vectors, options);
    if (changesPanel) draw();
  }

  function startDrawing() {
    const side = stage.viewSide() / 4;
    propose(
      "redrawn",
      stage.vectors().length
        ? stage.vectors()
        : [
            [side, 0],
            [0, side],
          ],
      { isNew: !stage.vectors().length },
    );
  }

  function draftActions() {
    const [t1, t2] = stage.vectors();
    const save = () => {
      const [t1, t2] = stage.vectors();
      decide(image, draft === "runner_up" ? { review: draft } : { review: draft, t1, t2 });
    };
    const flip = () => {
      const [first] = stage.vectors();
      propose("redrawn", t2 ? [first] : [first, [-first[1], first[0]]]);
    };
    return [
      el(
        "p",
        null,
        draft === "runner_up"
          ? "This is the model’s second choice. Save it if the lines meet the same motif every time."
          : "Put the white dot on a motif, and drag each arrow to the nearest place where it comes again.",
      ),
      el(
        "div",
        { class: "actions" },
        action("Save", "Enter", save, { class: "primary" }),
        action("Cancel", "Escape", () => show(image)),
        t1 && action("One way only", "O", flip, { "aria-pressed": String(!t2) }),
      ),
    ];
  }

  function actions() {
    const undo = (subject) =>
      action("Undo", "U", () => decide(subject, { review: "undo" }), { class: "link" });
    const runnerUp = () => propose("runner_up", stage.vectorsOf(image.runner_up), { isNew: true });
    const done = image.review ? image : previous;
    return [
      el(
        "div",
        { class: "actions" },
        action("Confirm", "C", () => decide(image, { review: "confirmed" }), {
          class: "primary",
          disabled: Boolean(image.review),
        }),
        action("Runner-up", "R", runnerUp, { disabled: !image.runner_up }),
        action("Draw it", "D", startDrawing),
        action("No repeat", "N", () => decide(image, { review: "irregular" }), {
          disabled: image.kind === "irregular",
        }),
      ),
      done &&
        el(
          "p",
          { class: "outcome", role: "status" },
          el(
            "span",
            null,
            done === image ? `${OUTCOMES[done.review]}.` : `${OUTCOMES[done.review]}: ${words.name(done)}`,
          ),
          undo(done),
        ),
    ];
  }

  function draw(error) {
    fill(
      byId("review"),
      draft ? draftActions() : actions(),
      error && el("p", { class: "error", role: "alert" }, error),
    );
    if (!byId("detail").contains(document.activeElement)) byId("panel").focus({ preventScroll: true });
  }

  function show(shown) {
    [image, draft] = [shown, null];
    stage.show(image, source.isLive && ((vectors) => propose("redrawn", vectors)));
    if (source.isLive) draw();
  }

  return {
    show,
    forget: () => {
      previous = null;
    },
  };
})();

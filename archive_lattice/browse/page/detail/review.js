// A curator's decision on the open image. New vectors or a new box are a draft until they are saved.

/** @import { Details, Point, Verdict } from "../types.js" */

import { address } from "../address.js";
import { clearAlert, showAlert } from "../alerts.js";
import { studio } from "../catalogue.js";
import { afterClick, byId, el, fill, typedById } from "../dom.js";
import { checkForNews } from "../editions.js";
import { messageOf, Outdated } from "../errors.js";
import { words } from "../words.js";
import { perpendicular, placeOf, vectorsOf } from "./geometry.js";
import { curator, describe, mayUndo, setCurator } from "./history.js";
import { hold, nextInQueue } from "./queue.js";
import { span } from "./span.js";
import { stage } from "./stage.js";
import { dropWaiting, inTurn } from "./turns.js";
import { viewport } from "./viewport.js";

/**
 * @typedef {object} Command What a key, or the button that names it, does.
 * @property {string} key
 * @property {string} label
 * @property {() => unknown} run
 * @property {string} [style]
 * @property {boolean} [isOn] Given for a switch.
 * @property {boolean} [isUnavailable]
 */

/**
 * @typedef {{name: "deciding" | "finished" | "taken" | "shared" | "runner_up" | "redrawn" | "new_box" | "moved_box"}
 *   | {name: "conflict", refused: Verdict | null}} Mode
 * The queue is "finished" when no image is left, and "taken" when other curators have the rest open. An image
 * that one of them has open too is "shared". In a "conflict", someone else's decision came first.
 */

/** @typedef {(id: string, known?: Details) => Promise<void>} Opener Shows an image in the dialog. */

const ON_THE_REPEAT = ["confirmed", "runner_up", "redrawn", "irregular"];
const BOX_GUIDANCE =
  "Drag a box around the piece, or click two of its corners, or move its handles with the arrow keys.";

const panel = byId("review");
const nameBox = typedById("curator", HTMLInputElement);

/** @type {Details} */
let image;
/** @type {Opener} */
let open;
/** @type {Mode} */
let mode = { name: "deciding" };
/** @type {Details[]} The images that were decided in the queue, as they were left. Undo goes back along it. */
let trail = [];

/** @param {Mode} next */
function enter(next) {
  mode = next;
  draw();
}

/** In the queue, go on to the next image that nobody has decided. Skipped ones come round again. */
async function moveOn() {
  const { id } = image;
  if (!address.isReviewing()) return;
  const offer = await nextInQueue(id, !address.get("review"));
  if (address.get("open") !== id) return;
  if (offer.id) return open(offer.id);
  dropWaiting();
  enter({ name: offer.hasMore ? "taken" : "finished" });
}

/**
 * Ask the server to save a decision, and say why if it cannot.
 * @param {Details} subject
 * @param {Verdict} verdict
 */
async function save(subject, verdict) {
  panel.ariaBusy = "true";
  try {
    return await studio().decide(subject, verdict, curator());
  } catch (error) {
    const message = `Your decision on ${words.name(subject)} was not saved. ${messageOf(error)}`;
    if (error instanceof Outdated) throw new Outdated(message);
    showAlert(message);
    return null;
  } finally {
    panel.ariaBusy = "false";
  }
}

/** @param {Verdict} verdict */
async function decide(verdict, subject = image) {
  const opened = address.get("open");
  const outcome = await save(subject, verdict);
  if (!outcome?.isSaved) dropWaiting();
  if (!outcome) return;
  clearAlert();
  checkForNews();
  // After a change to the boxes the page stays open, since there may be more to change.
  const advances = outcome.isSaved && ON_THE_REPEAT.includes(verdict.review) && address.isReviewing();
  trail = trail.filter(({ id }) => id !== subject.id);
  if (advances) trail.push(outcome.image);

  if (address.get("open") !== opened) {
    if (!outcome.isSaved) showAlert(`${words.name(subject)}: ${conflictMessage(outcome.image)}`);
    return;
  }
  await open(outcome.image.id, outcome.image);
  // If the piece has gone, another is shown, for which the refused decision was not meant.
  const isSameCloth = String(placeOf(subject)) === String(placeOf(outcome.image));
  if (!outcome.isSaved)
    enter({ name: "conflict", refused: isSameCloth && verdict.review !== "undo" ? verdict : null });
  else if (advances) await moveOn();
}

/** @param {Details} decided */
function conflictMessage(decided) {
  const last = decided.history?.at(-1);
  return `Yours was not saved, because another decision came first.${last ? ` ${describe(last, decided)}.` : ""}`;
}

/**
 * @param {"runner_up" | "redrawn"} name
 * @param {Point[]} vectors
 */
function propose(name, vectors, isNew = false) {
  const changesPanel = mode.name !== name || vectors.length !== stage.vectors().length;
  stage.propose(vectors, { isNew });
  if (changesPanel) enter({ name });
}

function startDrawing() {
  const [, , width, height] = viewport.isAtHome() ? placeOf(image) : viewport.box();
  /** @type {Point} */
  const side = [Math.min(width, height) / 4, 0];
  if (stage.vectors().length) propose("redrawn", stage.vectors());
  else propose("redrawn", [side, perpendicular(side)], true);
  stage.focusFirstArrow();
}

/** @param {"new_box" | "moved_box"} name */
function startBox(name) {
  enter({ name });
  if (name === "new_box" && viewport.isAtHome()) viewport.showAll();
  span.start("box", name === "moved_box" ? placeOf(image) : undefined);
}

function dropDraft() {
  clearAlert();
  byId("panel").focus({ preventScroll: true });
  stage.show(image);
  enter({ name: "deciding" });
}

/** The image whose decision U takes back: this one, or else the last one decided in the queue. */
function undoable() {
  const last = address.isReviewing() ? trail.at(-1) : undefined;
  // A decision about a page stands on each of its pieces, but must not come before a later one in the queue.
  const isOfItsPage = image.piece && !image.standing?.piece;
  const isOvertaken = isOfItsPage && (last?.standing?.number ?? 0) > (image.standing?.number ?? 0);
  return mayUndo(image) && !isOvertaken ? image : last;
}

function undo() {
  const subject = undoable();
  if (subject) return decide({ review: "undo" }, subject);
  if (image.standing)
    showAlert(`Only ${image.standing.curator} can undo that decision. You can make a new one.`);
}

/** @returns {Command[]} */
function decisionCommands() {
  const { model, kind, runner_up: runnerUp } = image;
  const review = ON_THE_REPEAT.includes(image.review ?? "");
  // Agreeing with a decision that already stands adds nothing to it.
  const confirm = () => (review ? moveOn() : decide({ review: "confirmed" }));
  const deny = () => (review && kind === "irregular" ? moveOn() : decide({ review: "irregular" }));
  const showRunnerUp = () => runnerUp && propose("runner_up", vectorsOf(runnerUp), true);
  return [
    {
      key: "C",
      label: "Confirm",
      run: confirm,
      style: "primary",
      isUnavailable: review && !address.isReviewing(),
    },
    { key: "R", label: "Runner-up", run: showRunnerUp, isUnavailable: !runnerUp },
    { key: "D", label: "Draw it", run: startDrawing },
    { key: "N", label: "No repeat", run: deny },
    ...(model
      ? [{ key: "M", label: "The model was right", run: () => decide({ review: "confirmed" }) }]
      : []),
  ];
}

/** @returns {Command[]} */
function boxCommands() {
  const ofPiece = [
    { key: "E", label: "Move box", run: () => startBox("moved_box") },
    { key: "Delete", label: "Delete box", run: () => decide({ review: "removed" }) },
    { key: "W", label: "One cloth", run: () => decide({ review: "one_cloth", piece: null }) },
  ];
  return [{ key: "B", label: "New box", run: () => startBox("new_box") }, ...(image.piece ? ofPiece : [])];
}

/** @returns {Command[]} */
function draftCommands() {
  const saveDraft = () => {
    if (mode.name === "new_box") return decide({ review: "box", box: span.box(), piece: null });
    if (mode.name === "moved_box") return decide({ review: "box", box: span.box() });
    const [t1, t2] = stage.vectors();
    return decide(mode.name === "runner_up" ? { review: "runner_up" } : { review: "redrawn", t1, t2 });
  };
  const flip = () => {
    const [t1, t2] = stage.vectors();
    propose("redrawn", t2 ? [t1] : [t1, perpendicular(t1)]);
  };
  return [
    { key: "Enter", label: "Save", run: saveDraft, style: "primary" },
    { key: "Escape", label: "Cancel", run: dropDraft },
    ...(mode.name.endsWith("box")
      ? []
      : [{ key: "O", label: "One way only", run: flip, isOn: stage.vectors().length === 1 }]),
  ];
}

/**
 * The usual keys do nothing here, so that one which was already on its way cannot overrule a colleague.
 * @param {Verdict | null} refused What may still be saved.
 * @returns {Command[]}
 */
function conflictCommands(refused) {
  const keep = () => {
    enter({ name: "deciding" });
    return image.review && moveOn();
  };
  return [
    { key: "Enter", label: "Keep theirs", run: keep, style: "primary" },
    ...(refused ? [{ key: "S", label: "Save mine instead", run: () => decide(refused) }] : []),
  ];
}

const hasUnsavedWork = () => ["redrawn", "new_box", "moved_box"].includes(mode.name);
const hasDraft = () => mode.name === "runner_up" || hasUnsavedWork();

/** @type {Command} */
const UNDO = { key: "U", label: "Undo", run: undo, style: "link" };

/** The commands that have buttons, a row at a time. */
function commandRows() {
  if (mode.name === "conflict") return [conflictCommands(mode.refused)];
  return hasDraft() ? [draftCommands()] : [decisionCommands(), boxCommands()];
}

const canUndo = () => mode.name !== "conflict" && !hasDraft();

/** @param {string} key */
function press(key) {
  const command = [...commandRows().flat(), ...(canUndo() ? [UNDO] : [])].find((one) => one.key === key);
  return command && !command.isUnavailable && command.run();
}

/** @param {Command} command */
function button({ key, label, style, isOn, isUnavailable }) {
  // Unlike a key, a click is aimed at what is on the screen, so a double click must not decide two images.
  const shown = image;
  return el(
    "button",
    {
      class: style,
      "aria-keyshortcuts": key,
      "aria-pressed": isOn !== undefined && String(isOn),
      "aria-disabled": isUnavailable && "true",
      "data-key": label,
      onclick: () => inTurn(() => image === shown && press(key)),
    },
    label,
    el("kbd", { "aria-hidden": "true" }, { Escape: "Esc", Delete: "Del" }[key] ?? key),
  );
}

function guidance() {
  return {
    deciding: "",
    finished: "That was the last image. The queue is finished.",
    taken: "The images that are left are open in other curators’ queues.",
    shared: "Another curator has this image open too.",
    new_box: BOX_GUIDANCE,
    moved_box: BOX_GUIDANCE,
    runner_up: "This is the model’s second choice. Save it if the lines meet the same motif every time.",
    redrawn: "Put the white dot on a motif, and move each arrow to the nearest place where it comes again.",
    conflict: conflictMessage(image),
  }[mode.name];
}

/** The decision in force on this image, and the one that U would take back. */
function outcomeLines() {
  const subject = undoable();
  return [...new Set([image, subject ?? image])].map(
    (one) =>
      one.standing &&
      el(
        "p",
        { class: "outcome" },
        el("span", null, one !== image && `${words.name(one)}: `, `${describe(one.standing, one)}.`),
        one === subject && button(UNDO),
      ),
  );
}

function draw() {
  const focusedKey = () => byId("decisions").querySelector(":focus")?.getAttribute("data-key");
  const before = focusedKey();
  fill(byId("guidance"), guidance()).className = mode.name;
  fill(
    byId("decisions"),
    commandRows().map((row) => el("div", { class: "actions" }, row.map(button))),
    canUndo() && outcomeLines(),
  );
  // If the focus passed to a different decision, a second Enter would make it by accident.
  if (focusedKey() !== before) byId("panel").focus({ preventScroll: true });
  if (mode.name !== "deciding") panel.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Details} shown
 * @param {Opener} opener
 */
async function show(shown, opener) {
  [image, open] = [shown, opener];
  if (!nameBox.matches(":focus")) nameBox.value = curator();
  enter({ name: "deciding" });
  if (!(await hold(shown.id)) && image === shown && mode.name === "deciding") enter({ name: "shared" });
}

stage.onMoved((vectors) => propose("redrawn", vectors));
nameBox.addEventListener("change", () => {
  setCurator(nameBox.value);
  nameBox.value = curator();
  trail = [];
  afterClick().then(draw);
});

export const review = {
  show,
  press,
  hasDraft,
  hasUnsavedWork,
  isSaving: () => panel.ariaBusy === "true",
  close() {
    [trail, mode] = [[], { name: "deciding" }];
    hold("");
  },
};

// A curator's decision on the open image. New vectors are a draft, seen over the cloth, until they are saved.

/** @import { Details, Point, Verdict } from "../types.js" */

import { address } from "../address.js";
import { clearAlert, showAlert } from "../alerts.js";
import { catalogue, studio } from "../catalogue.js";
import { byId, el, fill, typedById } from "../dom.js";
import { checkForNews } from "../editions.js";
import { messageOf, Outdated } from "../errors.js";
import { words } from "../words.js";
import { perpendicular, vectorsOf } from "./geometry.js";
import { curator, describe, mayUndo, setCurator } from "./history.js";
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
 * @typedef {{name: "deciding" | "finished" | "runner_up" | "redrawn"} | {name: "conflict", refused: Verdict}} Mode
 * The queue is "finished" when no image is left. In a "conflict", someone else's decision came first.
 */

/** @typedef {(path: string, known?: Details) => Promise<void>} Opener Shows an image in the dialog. */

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
  const { path } = image;
  if (!address.isReviewing()) return;
  const { next, first } = await catalogue.source.place(address.filters(), address.order(), path);
  if (address.get("open") !== path) return;
  const following = next ?? (address.get("review") ? null : first);
  if (following) return open(following);
  dropWaiting();
  enter({ name: "finished" });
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
  const shownPath = image.path;
  const outcome = await save(subject, verdict);
  if (!outcome?.isSaved) dropWaiting();
  if (!outcome) return;
  clearAlert();
  checkForNews();
  const advances = outcome.isSaved && verdict.review !== "undo" && address.isReviewing();
  trail = trail.filter(({ path }) => path !== subject.path);
  if (advances) trail.push(outcome.image);

  if (address.get("open") !== shownPath) {
    if (!outcome.isSaved) showAlert(`${words.name(subject)}: ${conflictMessage(outcome.image)}`);
    return;
  }
  await open(subject.path, outcome.image);
  if (!outcome.isSaved) enter({ name: "conflict", refused: verdict });
  else if (advances) await moveOn();
}

/** @param {Details} decided */
function conflictMessage({ history }) {
  const last = history?.at(-1);
  return `Yours was not saved, because another decision came first.${last ? ` ${describe(last)}.` : ""}`;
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
  const [, , width, height] = viewport.box();
  /** @type {Point} */
  const side = [Math.min(width, height) / 4, 0];
  if (stage.vectors().length) propose("redrawn", stage.vectors());
  else propose("redrawn", [side, perpendicular(side)], true);
  stage.focusFirstArrow();
}

function dropDraft() {
  clearAlert();
  byId("panel").focus({ preventScroll: true });
  stage.show(image);
  enter({ name: "deciding" });
}

/** The image whose decision U takes back: this one, or else the last one decided in the queue. */
function undoable() {
  if (mayUndo(image)) return image;
  return address.isReviewing() ? trail.at(-1) : undefined;
}

function undo() {
  const subject = undoable();
  if (subject) return decide({ review: "undo" }, subject);
  if (image.standing)
    showAlert(`Only ${image.standing.curator} can undo that decision. You can make a new one.`);
}

/** @returns {Command[]} */
function decisionCommands() {
  const { review, corrected, kind, runner_up: runnerUp } = image;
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
      isUnavailable: Boolean(review) && !address.isReviewing(),
    },
    { key: "R", label: "Runner-up", run: showRunnerUp, isUnavailable: !runnerUp },
    { key: "D", label: "Draw it", run: startDrawing },
    { key: "N", label: "No repeat", run: deny },
    ...(corrected
      ? [{ key: "M", label: "The model was right", run: () => decide({ review: "confirmed" }) }]
      : []),
  ];
}

/** @returns {Command[]} */
function draftCommands() {
  const saveDraft = () => {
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
    { key: "O", label: "One way only", run: flip, isOn: stage.vectors().length === 1 },
  ];
}

/**
 * The usual keys do nothing here, so that one which was already on its way cannot overrule a colleague.
 * @param {Verdict} refused
 * @returns {Command[]}
 */
function conflictCommands(refused) {
  const keep = () => {
    enter({ name: "deciding" });
    return image.review && moveOn();
  };
  return [
    { key: "Enter", label: "Keep theirs", run: keep, style: "primary" },
    ...(refused.review === "undo"
      ? []
      : [{ key: "S", label: "Save mine instead", run: () => decide(refused) }]),
  ];
}

const hasDraft = () => mode.name === "runner_up" || mode.name === "redrawn";

/** @type {Command} */
const UNDO = { key: "U", label: "Undo", run: undo, style: "link" };

function commands() {
  if (mode.name === "conflict") return conflictCommands(mode.refused);
  return hasDraft() ? draftCommands() : [...decisionCommands(), UNDO];
}

/** @param {string} key */
function press(key) {
  const command = commands().find((one) => one.key === key);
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
    el("kbd", { "aria-hidden": "true" }, key === "Escape" ? "Esc" : key),
  );
}

function guidance() {
  return {
    deciding: "",
    finished: "That was the last image. The queue is finished.",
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
        el("span", null, one !== image && `${words.name(one)}: `, `${describe(one.standing)}.`),
        one === subject && button(UNDO),
      ),
  );
}

function draw() {
  const focusedKey = () => byId("decisions").querySelector(":focus")?.getAttribute("data-key");
  const [before, offered] = [focusedKey(), commands()];
  fill(byId("guidance"), guidance()).className = mode.name;
  fill(
    byId("decisions"),
    el("div", { class: "actions" }, offered.filter((one) => one !== UNDO).map(button)),
    offered.includes(UNDO) && outcomeLines(),
  );
  // If the focus passed to a different decision, a second Enter would make it by accident.
  if (focusedKey() !== before) byId("panel").focus({ preventScroll: true });
  if (mode.name !== "deciding") panel.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Details} shown
 * @param {Opener} opener
 */
function show(shown, opener) {
  [image, open] = [shown, opener];
  if (!nameBox.matches(":focus")) nameBox.value = curator();
  enter({ name: "deciding" });
}

stage.onMoved((vectors) => propose("redrawn", vectors));
nameBox.addEventListener("change", () => {
  setCurator(nameBox.value);
  nameBox.value = curator();
  trail = [];
  draw();
});

export const review = {
  show,
  press,
  hasDraft,
  hasUnsavedArrows: () => mode.name === "redrawn",
  isSaving: () => panel.ariaBusy === "true",
  close() {
    [trail, mode] = [[], { name: "deciding" }];
  },
};

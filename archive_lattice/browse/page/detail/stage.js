// What is drawn over the open image: its lattice or mesh, its crop, and the arrows that a curator moves.
// Coordinates are pixels of the original.

/** @import { Details, Point } from "../types.js" */

import { isLive } from "../catalogue.js";
import { byId, drag, dress, fill, svg } from "../dom.js";
import { centreOf, latticePath, nearestTo, nodesAround, nodesOfMesh, plus, vectorsOf } from "./geometry.js";
import { stageElement, viewport } from "./viewport.js";

const HANDLE_RADIUS = 12; // pixels of the screen
const TAP_SLACK = 5; // pixels of the screen by which a press may wander and still be a tap
const LONG_STEP = 10; // pixels of the original by which an arrow key moves a handle with Shift

/** @type {Record<string, Point | undefined>} */
export const ARROW_KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @type {Details} */
let image;
/** @type {Point} */
let origin = [0, 0];
/** @type {Point[]} These are t1 and t2, t1 alone, or none. */
let vectors = [];
let isDraft = false;
/** @type {(vectors: Point[]) => void} */
let onMoved = () => {};
/** @type {{ends: Point[], onPicked: (ends: Point[]) => void} | null} Set while a ruler is being measured. */
let picking = null;

// The handles are never replaced, so that one can keep the focus or the pointer while it moves.
const handles = [
  handle(
    "origin",
    "Starting point",
    () => origin,
    (point) => {
      origin = point;
    },
  ),
  ...[0, 1].map((index) =>
    handle(
      `t${index + 1}`,
      `Arrow t${index + 1}`,
      () => vectors[index] && plus(origin, vectors[index]),
      (point) => onMoved(vectors.with(index, plus(point, origin, -1))),
    ),
  ),
];
let selected = handles[1];
const marks = svg("g", { id: "marks" });
const shafts = svg("g");
const rulerLine = svg("g", { id: "ruler-line" });
stageElement.append(
  marks,
  rulerLine,
  svg(
    "g",
    { id: "arrows" },
    shafts,
    handles.map(({ element }) => element),
  ),
);

/**
 * A dot that the pointer or the arrow keys move.
 * @param {string} name
 * @param {string} label
 * @param {() => Point} position
 * @param {(point: Point) => void} setPosition
 */
function handle(name, label, position, setPosition) {
  const element = svg(
    "g",
    { class: `handle ${name}` },
    svg("circle", { r: 2, class: "reach" }),
    svg("circle", { r: name === "origin" ? 0.6 : 1 }),
    name !== "origin" && svg("text", null, name),
  );
  /** @param {Point} point */
  function moveTo(point) {
    setPosition(point);
    draw();
  }
  return { element, label, position, moveTo };
}

for (const one of handles) {
  const { element, position, moveTo } = one;
  element.addEventListener("keydown", (event) => {
    const direction = ARROW_KEYS[event.key];
    if (!direction) return;
    event.preventDefault();
    event.stopPropagation();
    moveTo(plus(position(), direction, event.shiftKey ? LONG_STEP : 1));
    viewport.reveal(position());
  });
  element.addEventListener("pointerdown", (down) => {
    if (!isLive()) return;
    down.stopPropagation();
    drag(down, { pointermove: (move) => moveTo(viewport.pointAt(move)) });
  });
  element.addEventListener("focus", () => {
    selected = one;
    if (element.matches(":focus-visible")) viewport.reveal(position());
  });
}

const shownMesh = () => (isDraft ? null : image.mesh);

function draw() {
  const d = shownMesh() ?? latticePath(origin, vectors, viewport.box());
  const crop = { x: image.crop_x, y: image.crop_y, width: image.crop_width, height: image.crop_height };
  const arrows = shownMesh() ? [] : vectors;
  stageElement.classList.toggle("draft", isDraft);
  fill(
    marks,
    svg(
      "svg",
      { width: image.width, height: image.height },
      svg("path", { d, class: "shadow" }),
      svg("path", { d, class: "lattice" }),
      !isDraft && image.kind !== "irregular" && svg("rect", { ...crop, class: "crop" }),
    ),
  );
  fill(
    shafts,
    arrows.map((vector, index) => svg("path", { d: `M${origin}l${vector}`, class: `arrow t${index + 1}` })),
  );
  for (const [index, { element, label, position }] of handles.entries()) {
    const isShown = arrows.length > 0 && index <= arrows.length;
    dress(element, {
      display: !isShown && "none",
      transform: isShown && `translate(${position()}) scale(${HANDLE_RADIUS / viewport.scale()})`,
      tabindex: isLive() && 0,
      role: isLive() && "button",
      "aria-label": isLive() && `${label}: drag, or use the arrow keys`,
    });
  }
}

/** @param {Point} middle */
function centreCellOn(middle) {
  origin = vectors.reduce((point, vector) => plus(point, vector, -0.5), middle);
}

const cropCentre = () => centreOf([image.crop_x, image.crop_y, image.crop_width, image.crop_height]);

/** @param {Details} shown */
function show(shown) {
  [image, isDraft] = [shown, false];
  vectors = image.kind === "irregular" ? [] : vectorsOf(image);
  centreCellOn(cropCentre());
  viewport.show(image);
}

/**
 * Draw a curator's vectors in place of the image's own.
 * @param {Point[]} proposed
 * @param {{isNew?: boolean}} [options] New vectors are put in the middle of the view.
 */
function propose(proposed, { isNew = false } = {}) {
  [vectors, isDraft] = [proposed, true];
  if (isNew) centreCellOn(viewport.isZoomed() ? centreOf(viewport.box()) : cropCentre());
  setOverlay(true);
  draw();
}

/**
 * Let taps mark the two ends of a length, or stop that. A third tap starts again.
 * @param {((ends: Point[]) => void) | null} onPicked
 */
function pickEnds(onPicked) {
  picking = onPicked && { ends: [], onPicked };
  stageElement.classList.toggle("picking", Boolean(picking));
  fill(rulerLine);
}

/** @param {Point} point */
function pick(point) {
  if (!picking) return;
  picking.ends = picking.ends.length === 1 ? [picking.ends[0], point] : [point];
  const d = `M${picking.ends[0]}L${point}`;
  fill(rulerLine, svg("path", { d, class: "shadow" }), svg("path", { d }));
  if (picking.ends.length === 2) picking.onPicked(picking.ends);
}

/** @param {boolean} isOn */
function setOverlay(isOn) {
  stageElement.classList.toggle("bare", !isOn);
  byId("show-overlay").ariaPressed = String(isOn);
}

/**
 * Zoom, and keep in sight the handle that is being moved or else a node of the lattice, since the inside
 * of a cell has no line to check.
 * @param {number} steps Negative to zoom out.
 */
function zoom(steps) {
  const centre = viewport.isZoomed() ? centreOf(viewport.box()) : origin;
  const mesh = shownMesh();
  const nodes = mesh ? nodesOfMesh(mesh) : nodesAround(origin, vectors, centre);
  const inside = nodes.filter(([x, y]) => x >= 0 && y >= 0 && x <= image.width && y <= image.height);
  const target = selected.element.matches(":focus") ? selected.position() : nearestTo(inside, centre);
  viewport.zoom(steps);
  if (target) viewport.reveal(target);
}

// Dragging pans. A tap does the same jobs for someone who cannot drag: it moves the selected handle of a
// draft, and otherwise centres the view.
stageElement.addEventListener("pointerdown", (down) => {
  const grabbed = viewport.pointAt(down);
  let isTap = true;
  drag(down, {
    pointermove(move) {
      isTap &&= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) <= TAP_SLACK;
      if (!isTap) viewport.lookAt(plus(centreOf(viewport.box()), plus(grabbed, viewport.pointAt(move), -1)));
    },
    pointerup() {
      if (!isTap) return;
      if (picking) return pick(grabbed);
      if (!isDraft || !selected.position()) return viewport.lookAt(grabbed);
      selected.moveTo(grabbed);
      selected.element.focus();
    },
  });
});
stageElement.addEventListener("viewchange", draw);
new ResizeObserver(() => image && draw()).observe(byId("view"));

export const stage = {
  show,
  propose,
  pickEnds,
  zoom,
  vectors: () => vectors,
  toggleOverlay: () => setOverlay(stageElement.classList.contains("bare")),
  focusFirstArrow: () => handles[1].element.focus(),
  /** @param {typeof onMoved} listener It is given the new vectors whenever an arrow is moved. */
  onMoved(listener) {
    onMoved = listener;
  },
};

// What is drawn over the open image: its lattice or mesh, its crop, the arrows that a curator moves, and the
// boxes of its page's pieces. Coordinates are pixels of the original.

/** @import { Details, Point } from "../types.js" */

import { address } from "../address.js";
import { byId, drag, fill, svg } from "../dom.js";
import {
  centreOf,
  latticePath,
  nearestTo,
  nodesAround,
  nodesOfMesh,
  placeOf,
  plus,
  vectorsOf,
} from "./geometry.js";
import { handle } from "./handles.js";
import { span } from "./span.js";
import { stageElement, viewport } from "./viewport.js";

const TAP_SLACK = 5; // pixels of the screen by which a press may wander and still be a tap
const LABELS = ["Starting point", "Arrow t1", "Arrow t2"];

/** @type {Details} */
let image;
/** @type {Point} */
let origin = [0, 0];
/** @type {Point[]} These are t1 and t2, t1 alone, or none. */
let vectors = [];
let isDraft = false;
/** @type {(vectors: Point[]) => void} */
let onMoved = () => {};

const handles = [
  handle({
    name: "origin",
    position: () => origin,
    moveTo(point) {
      origin = point;
      draw();
    },
  }),
  ...[0, 1].map((index) =>
    handle({
      name: `t${index + 1}`,
      text: `t${index + 1}`,
      position: () => vectors[index] && plus(origin, vectors[index]),
      moveTo: (point) => onMoved(vectors.with(index, plus(point, origin, -1))),
    }),
  ),
];
let selected = handles[1];
for (const one of handles) {
  one.element.addEventListener("focus", () => {
    selected = one;
  });
}
const [boxes, marks, shafts] = [svg("g", { id: "boxes" }), svg("g", { id: "marks" }), svg("g")];
const arrows = svg(
  "g",
  { id: "arrows" },
  shafts,
  handles.map(({ element }) => element),
);
stageElement.append(boxes, marks, arrows, span.element);

const shownMesh = () => (isDraft ? null : image.mesh);

function draw() {
  const d = shownMesh() ?? latticePath(origin, vectors, viewport.box());
  const crop = { x: image.crop_x, y: image.crop_y, width: image.crop_width, height: image.crop_height };
  const shown = shownMesh() ? [] : vectors;
  const [x, y, width, height] = placeOf(image);
  stageElement.classList.toggle("draft", isDraft);
  fill(
    marks,
    svg(
      "svg",
      { x, y, width, height, viewBox: `${x} ${y} ${width} ${height}` },
      svg("path", { d, class: "shadow" }),
      svg("path", { d, class: "lattice" }),
      !isDraft && image.kind !== "irregular" && svg("rect", { ...crop, class: "crop" }),
    ),
  );
  fill(
    shafts,
    shown.map((vector, index) => svg("path", { d: `M${origin}l${vector}`, class: `arrow t${index + 1}` })),
  );
  for (const [index, one] of handles.entries())
    one.draw(shown.length > 0 && index <= shown.length && LABELS[index]);
  span.draw();
}

function drawBoxes() {
  const outlines = image.pieces.map(([id, [x, y, width, height]]) =>
    ["shadow", id === image.id ? "piece open" : "piece"].map((name) =>
      svg("rect", { x, y, width, height, class: name }),
    ),
  );
  fill(boxes, outlines);
}

/** @param {Point} point */
function otherPieceAt([across, down]) {
  const under = image.pieces.filter(
    ([, [x, y, width, height]]) => across >= x && down >= y && across < x + width && down < y + height,
  );
  return under.some(([id]) => id === image.id) ? undefined : under[0]?.[0];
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
  span.stop();
  drawBoxes();
  viewport.show(image);
}

/**
 * Draw a curator's vectors in place of the image's own.
 * @param {Point[]} proposed
 * @param {{isNew?: boolean}} [options] New vectors are put in the middle of the view.
 */
function propose(proposed, { isNew = false } = {}) {
  [vectors, isDraft] = [proposed, true];
  span.stop();
  if (isNew) centreCellOn(viewport.isAtHome() ? cropCentre() : centreOf(viewport.box()));
  setOverlay(true);
  draw();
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
  const centre = viewport.isAtHome() ? origin : centreOf(viewport.box());
  const mesh = shownMesh();
  const nodes = mesh ? nodesOfMesh(mesh) : nodesAround(origin, vectors, centre);
  const inside = nodes.filter(([x, y]) => x >= 0 && y >= 0 && x <= image.width && y <= image.height);
  const target = selected.element.matches(":focus") ? selected.position() : nearestTo(inside, centre);
  viewport.zoom(steps);
  if (target) viewport.reveal(target);
}

/**
 * A tap does the jobs of a drag for someone who cannot drag: it moves the selected handle of a draft, and
 * otherwise centres the view. On another piece of the page, it opens that.
 * @param {Point} point
 */
function tap(point) {
  if (span.shape()) return span.tap(point);
  if (isDraft && selected.position()) {
    selected.moveTo(point);
    return selected.element.focus();
  }
  const other = otherPieceAt(point);
  if (other) address.set({ open: other }, { replace: true });
  else if (viewport.isZoomed()) viewport.lookAt(point);
}

// Dragging pans, unless it draws a box or a ruler's line.
stageElement.addEventListener("pointerdown", (down) => {
  const grabbed = viewport.pointAt(down);
  let isTap = true;
  drag(down, {
    pointermove(move) {
      isTap &&= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) <= TAP_SLACK;
      if (isTap) return;
      if (span.shape()) span.stretch([grabbed, viewport.pointAt(move)]);
      else viewport.lookAt(plus(centreOf(viewport.box()), plus(grabbed, viewport.pointAt(move), -1)));
    },
    pointerup: () => (isTap ? tap(grabbed) : span.release()),
  });
});
stageElement.addEventListener("viewchange", draw);
new ResizeObserver(() => image && draw()).observe(byId("view"));

export const stage = {
  show,
  propose,
  zoom,
  vectors: () => vectors,
  toggleOverlay: () => setOverlay(stageElement.classList.contains("bare")),
  focusFirstArrow: () => handles[1].element.focus(),
  /** @param {typeof onMoved} listener It is given the new vectors whenever an arrow is moved. */
  onMoved(listener) {
    onMoved = listener;
  },
};

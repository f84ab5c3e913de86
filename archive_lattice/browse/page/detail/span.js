// Two points that a curator puts on the image: the corners of a box, or two marks on a ruler. A drag sets
// both, two taps set one each, and the arrow keys move their handles.

/** @import { Box, Point } from "../types.js" */

import { clamp, fill, svg } from "../dom.js";
import { plus } from "./geometry.js";
import { handle } from "./handles.js";
import { stageElement, viewport } from "./viewport.js";

const LABELS = {
  box: ["The whole box", "Corner 1", "Corner 2"],
  line: ["The whole line", "Mark 1", "Mark 2"],
};

/** @type {{shape: "box" | "line", onSet: () => void} | null} */
let tool = null;
/** @type {Point[]} */
let ends = [];
/** Which end the next tap sets. */
let nextEnd = 0;

/** @returns {Point} */
const middle = () => plus(ends[0], plus(ends[1], ends[0], -1), 0.5);

/** @param {Point} point */
const inside = (point) => /** @type {Point} */ (point.map((at, axis) => clamp(at, 0, viewport.size()[axis])));

/** @param {Point[]} points */
function setEnds(points) {
  ends = points.map(inside);
  draw();
}

/** @param {Point} target The shape stops at the image's edge, and keeps its size. */
function moveMiddle(target) {
  const wanted = plus(target, middle(), -1);
  const shift = wanted.map((by, axis) => {
    const places = ends.map((end) => end[axis]);
    return clamp(by, -Math.min(...places), viewport.size()[axis] - Math.max(...places));
  });
  setEnds(ends.map((end) => plus(end, /** @type {Point} */ (shift))));
}

// One pixel of a large master is too small a step to see, so a key moves by at least two of the screen's.
const step = () => Math.ceil(2 / viewport.scale());
const handles = [
  handle({ name: "middle", position: middle, moveTo: moveMiddle, step }),
  ...[0, 1].map((index) =>
    handle({
      name: "end",
      text: String(index + 1),
      position: () => ends[index],
      moveTo: (point) => setEnds(ends.with(index, point)),
      step,
    }),
  ),
];
const outline = svg("g");
const element = svg(
  "g",
  { id: "span" },
  outline,
  handles.map((one) => one.element),
);

/** @returns {Box} */
function box() {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) =>
    ends.map((end) => Math.round(end[axis])).sort((one, other) => one - other),
  );
  return [left, top, right - left, bottom - top];
}

function draw() {
  stageElement.classList.toggle("spanning", Boolean(tool));
  if (!tool) return;
  const [[x, y], [u, v]] = ends;
  const d = tool.shape === "box" ? `M${x},${y}H${u}V${v}H${x}Z` : `M${x},${y}L${u},${v}`;
  fill(outline, svg("path", { d, class: "shadow" }), svg("path", { d }));
  for (const [index, label] of LABELS[tool.shape].entries()) handles[index].draw(label);
}

/**
 * @param {"box" | "line"} shape
 * @param {Box} [first] Where it lies at first. By default it is in the middle of the view.
 * @param {() => void} [onSet] It is called whenever the pointer has set both ends.
 */
function start(shape, first, onSet = () => {}) {
  const view = viewport.box();
  const [x, y, width, height] = first ?? [
    view[0] + view[2] / 3,
    view[1] + view[3] / (shape === "box" ? 3 : 2),
    view[2] / 3,
    shape === "box" ? view[3] / 3 : 0,
  ];
  [tool, nextEnd] = [{ shape, onSet }, 0];
  setEnds([
    [x, y],
    [x + width, y + height],
  ]);
  handles[shape === "box" ? 0 : 1].element.focus({ preventScroll: true });
}

function stop() {
  tool = null;
  draw();
}

/** @param {Point} point */
function tap(point) {
  setEnds(ends.with(nextEnd, point));
  nextEnd = 1 - nextEnd;
  if (!nextEnd) tool?.onSet();
}

function release() {
  nextEnd = 0;
  tool?.onSet();
}

export const span = {
  element,
  start,
  stop,
  draw,
  box,
  tap,
  stretch: setEnds,
  release,
  ends: () => ends,
  shape: () => tool?.shape,
};

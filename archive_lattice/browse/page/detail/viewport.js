// The part of the open image that is in view, and the pictures that show it. Coordinates are pixels of the
// original.

/** @import { Box, Details, Point, SmallPicture } from "../types.js" */

import { catalogue } from "../catalogue.js";
import { byId, clamp, fill, svg, typedById } from "../dom.js";
import { messageOf } from "../errors.js";
import { centreOf, placeOf, plus } from "./geometry.js";

const ZOOM_STEP = 2;
const SMALLEST_VIEW = 48; // pixels of the original
const PAN_STEP = 0.2; // the share of the view by which a key moves it
const SURROUNDINGS = 1.7; // how many times its own size the first view of a piece is
const MARGIN = 0.1; // the share of the view, at each edge, in which a point does not count as in sight

export const stageElement = typedById("stage", SVGSVGElement);
const [wholeLayer, regionLayer] = [svg("g"), svg("g")];
stageElement.append(wholeLayer, regionLayer);

/** @type {Details} */
let image;
/** @type {Box} */
let box = [0, 0, 1, 1];
/** The view with which the image opened. */
let home = box;
/** @type {Map<Element, AbortController>} The request for each layer's sharp picture. */
const requests = new Map();

const isZoomed = () => box[2] < image.width || box[3] < image.height;

/**
 * @param {string} href
 * @param {Box} box
 */
const picture = (href, [x, y, width, height]) =>
  svg("image", { href, x, y, width, height, preserveAspectRatio: "none" });

/** @param {Element} layer */
function emptyLayer(layer) {
  requests.get(layer)?.abort();
  fill(layer);
}

/**
 * Add a sharper picture to a layer, of a region or of the whole image.
 * @param {Element} layer
 * @param {Box | null} region
 */
async function sharpen(layer, region) {
  requests.get(layer)?.abort();
  const request = new AbortController();
  requests.set(layer, request);
  try {
    const href = await catalogue.source.large(image, region, request.signal);
    if (!href || request.signal.aborted) return;
    const sharp = picture(href, region ?? [0, 0, image.width, image.height]);
    sharp.addEventListener("error", () => sharp.remove());
    fill(layer, !region && [...layer.children], sharp);
  } catch (error) {
    if (!request.signal.aborted)
      byId("stage-note").textContent = `This is a smaller copy. ${messageOf(error)}`;
  }
}

/**
 * Show a part of the image of this size, as near to a point as the image's edges allow.
 * @param {Point} centre
 */
function lookAt([x, y], width = box[2], height = box[3]) {
  box = [
    clamp(x - width / 2, 0, image.width - width),
    clamp(y - height / 2, 0, image.height - height),
    width,
    height,
  ];
  stageElement.setAttribute("viewBox", box.join(" "));
  stageElement.classList.toggle("zoomed", isZoomed());
  byId("zoom-out").ariaDisabled = String(!isZoomed());
  stageElement.dispatchEvent(new Event("viewchange"));
  if (isZoomed()) sharpen(regionLayer, /** @type {Box} */ (box.map(Math.floor)));
  else emptyLayer(regionLayer);
}

/** @param {Details} shown */
function show(shown) {
  image = shown;
  box = [0, 0, image.width, image.height];
  byId("stage-note").textContent = "";
  // A page's preview is too small to show a piece, which has one of its own.
  const preview = (/** @type {SmallPicture} */ kind) => catalogue.source.picture(kind, image);
  fill(wholeLayer, image.piece && picture(preview("page"), box), picture(preview("preview"), placeOf(image)));
  sharpen(wholeLayer, null);
  const [, , width, height] = placeOf(image);
  const shape = stageElement.clientWidth / stageElement.clientHeight;
  const wanted = SURROUNDINGS * Math.max(width, height * shape);
  lookAt(centreOf(placeOf(image)), Math.min(wanted, image.width), Math.min(wanted / shape, image.height));
  home = box;
}

const showAll = () => lookAt([0, 0], image.width, image.height);

/** @param {number} steps Negative to zoom out. */
function zoom(steps) {
  const shape = stageElement.clientWidth / stageElement.clientHeight;
  const widest = Math.max(image.width, image.height * shape);
  const width = clamp(Math.max(box[2], box[3] * shape) / ZOOM_STEP ** steps, SMALLEST_VIEW, widest);
  if (width >= widest - 1) showAll();
  else lookAt(centreOf(box), Math.min(width, image.width), Math.min(width / shape, image.height));
}

/** @param {Point} direction */
const pan = ([x, y]) => lookAt(plus(centreOf(box), [x * box[2], y * box[3]], PAN_STEP));

/**
 * Move the view to a point, unless it is in sight already.
 * @param {Point} point
 */
function reveal(point) {
  const [x, y] = plus(point, centreOf(box), -1);
  if (isZoomed() && Math.max(Math.abs(x) / box[2], Math.abs(y) / box[3]) > 0.5 - MARGIN) lookAt(point);
}

/**
 * @param {MouseEvent} event
 * @returns {Point}
 */
function pointAt(event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(
    stageElement.getScreenCTM()?.inverse(),
  );
  return [x, y];
}

/** How many pixels of the screen one pixel of the original takes. */
const scale = () => stageElement.getScreenCTM()?.a || 1;

export const viewport = {
  show,
  lookAt,
  zoom,
  pan,
  reveal,
  pointAt,
  scale,
  showAll,
  isZoomed,
  /** Whether the view is whole, or else as the image opened. */
  isAtHome: () => box === home || !isZoomed(),
  box: () => box,
  size: () => [image.width, image.height],
};

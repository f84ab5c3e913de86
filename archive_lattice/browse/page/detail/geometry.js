// The geometry of what is drawn over an image. Coordinates are pixels of the original.

/** @import { Box, Cell, Details, Point } from "../types.js" */

const MOST_LINES = 300; // across the view in each direction; more would hide the cloth
const PATCH_REACH = 6; // cells to each side of the origin that are drawn of a lattice too fine to draw whole

/**
 * @param {Point} point
 * @param {Point} vector
 * @returns {Point}
 */
export const plus = ([x, y], [u, v], times = 1) => [x + times * u, y + times * v];

/**
 * @param {Point} vector
 * @returns {Point}
 */
export const perpendicular = ([x, y]) => [-y, x];

/**
 * @param {Box} box
 * @returns {Point}
 */
export const centreOf = ([x, y, width, height]) => [x + width / 2, y + height / 2];

/**
 * Where a piece lies on its page. For any other image, it is the whole.
 * @param {Details} image
 * @returns {Box}
 */
export const placeOf = (image) =>
  image.piece
    ? [image.cloth_x, image.cloth_y, image.cloth_width, image.cloth_height]
    : [0, 0, image.width, image.height];

/**
 * @param {Point} first
 * @param {Point} second
 */
const cross = ([x, y], [u, v]) => x * v - y * u;

/**
 * A cell's t1 and t2, or its t1 alone for a one-way repeat.
 * @param {Cell} cell
 */
export function vectorsOf({ t1_x, t1_y, t2_x, t2_y }) {
  return /** @type {Point[]} */ (
    [
      [t1_x, t1_y],
      [t2_x, t2_y],
    ].filter(([x]) => x != null)
  );
}

/**
 * The lines along one vector, a step of another apart, that cross the view.
 * @param {Point} origin
 * @param {Point} along
 * @param {Point} step
 * @param {Box} view
 */
function lines(origin, along, step, view) {
  const area = cross(step, along);
  if (!area) return "";
  const length = Math.hypot(...along);
  const radius = Math.hypot(view[2], view[3]) / 2;
  const count = Math.ceil((radius * length) / Math.abs(area)) + 1;
  /** @type {(middle: Point, reach: number) => string} */
  const line = (middle, reach) => `M${plus(middle, along, -reach)}L${plus(middle, along, reach)}`;
  /** @type {(reach: number) => number[]} */
  const steps = (reach) => Array.from({ length: 2 * reach + 1 }, (_, place) => place - reach);

  if (2 * count > MOST_LINES)
    return steps(PATCH_REACH)
      .map((place) => line(plus(origin, step, place), PATCH_REACH))
      .join("");
  const centre = centreOf(view);
  const nearest = Math.round(cross(plus(centre, origin, -1), along) / area);
  return steps(count)
    .map((place) => {
      const point = plus(origin, step, nearest + place);
      const [x, y] = plus(centre, point, -1);
      return line(plus(point, along, (x * along[0] + y * along[1]) / length ** 2), radius / length);
    })
    .join("");
}

/**
 * An SVG path of a lattice, or of the lines across a one-way repeat.
 * @param {Point} origin
 * @param {Point[]} vectors
 * @param {Box} view
 */
export function latticePath(origin, [t1, t2], view) {
  if (!t1) return "";
  return t2
    ? lines(origin, t1, t2, view) + lines(origin, t2, t1, view)
    : lines(origin, perpendicular(t1), t1, view);
}

/**
 * The nodes of a lattice that surround a point.
 * @param {Point} origin
 * @param {Point[]} vectors
 * @param {Point} point
 */
export function nodesAround(origin, [t1, t2 = t1 && perpendicular(t1)], point) {
  if (!t1 || !cross(t1, t2)) return [];
  const offset = plus(point, origin, -1);
  const [i, j] = [cross(offset, t2), cross(t1, offset)].map((share) => Math.floor(share / cross(t1, t2)));
  return [0, 1].flatMap((across) => [0, 1].map((down) => plus(plus(origin, t1, i + across), t2, j + down)));
}

/** @param {string} mesh An SVG path of straight lines. */
export const nodesOfMesh = (mesh) =>
  /** @type {Point[]} */ (
    mesh
      .split(/[ML]/)
      .slice(1)
      .map((pair) => pair.split(" ").map(Number))
  );

/**
 * @param {Point[]} points
 * @param {Point} target
 * @returns {Point | undefined}
 */
export function nearestTo(points, target) {
  /** @param {Point} point */
  const distance = (point) => Math.hypot(...plus(point, target, -1));
  return points.toSorted((one, other) => distance(one) - distance(other))[0];
}

// Reorbit: one file in the middle, the files used with it near by their strength, and all others pushed outside.

import { GOLDEN_ANGLE } from "./communities.js";

/** @import { Node } from "../scene.js" */
/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {room?: number}} Place */

const NEAREST = 95;

/**
 * @param {Point[]} homes By node index.
 * @param {Node} centre
 * @param {Map<Node, number>} strengths Strongest first.
 * @returns {{places: Point[], reach: number}}
 */
export function orbit(homes, centre, strengths) {
  const origin = homes[centre.index];
  /** @type {(angle: number, distance: number) => Point} */
  const at = (angle, distance) => ({
    x: origin.x + distance * Math.cos(angle),
    y: origin.y + distance * Math.sin(angle),
  });
  const reach = NEAREST + 130 + 26 * Math.sqrt(strengths.size);
  const places = homes.map(({ x, y }) => {
    const [dx, dy] = [x - origin.x, y - origin.y];
    return at(Math.atan2(dy, dx), Math.hypot(reach + 50, Math.hypot(dx, dy)));
  });
  places[centre.index] = origin;
  [...strengths].forEach(([node, strength], rank) => {
    places[node.index] = at(rank * GOLDEN_ANGLE, NEAREST + 130 * (1 - strength) + 26 * Math.sqrt(rank));
  });
  return { places, reach };
}

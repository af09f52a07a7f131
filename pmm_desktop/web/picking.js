// Finds the node or edge under the pointer, and the node in the direction of an arrow key.

import { nodeScale, radiusAt } from "./draw/frame.js";
import { growthOf, isInSight } from "./regions.js";

/** @import { Scene, Node, Edge } from "./scene.js" */
/** @import { Visibility } from "./visibility.js" */
/** @import { Point } from "./layout/orbit.js" */

/** How many pixels a pointer may miss by. */
export const SLOP = { mouse: 4, finger: 14 };

/**
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Point} point
 * @param {number} zoom
 * @param {number} slop
 */
export function nodeAt(scene, visible, point, zoom, slop) {
  const scale = nodeScale(zoom);
  const distanceTo = (/** @type {Node} */ node) => Math.hypot(node.x - point.x, node.y - point.y);
  const picked = least(scene.nodes, slop, (node) => {
    if (!visible.nodes[node.index] || node.holds) return Infinity;
    const distance = distanceTo(node) * zoom - radiusAt(node, zoom, scale);
    return distance < slop && isInSight(scene, node, zoom) ? distance : Infinity;
  });
  const isUnder = (/** @type {Node} */ region) =>
    visible.nodes[region.index] && distanceTo(region) < region.radius * growthOf(scene, visible, region).size;
  return picked ?? scene.regions.flatMap(({ id }) => scene.byId.get(id) ?? []).find(isUnder) ?? null;
}

/**
 * @param {Edge[]} edges
 * @param {Visibility} visible
 * @param {Point} point
 * @param {number} zoom
 * @param {number} slop
 */
export function edgeAt(edges, visible, point, zoom, slop) {
  return least(edges, slop / zoom, ({ index, source, target }) => {
    if (!visible.edges[index]) return Infinity;
    const dx = target.x - source.x;
    const dy = target.y - source.y;
    const along = ((point.x - source.x) * dx + (point.y - source.y) * dy) / (dx * dx + dy * dy);
    return along > 0 && along < 1
      ? Math.hypot(source.x + along * dx - point.x, source.y + along * dy - point.y)
      : Infinity;
  });
}

/**
 * @param {Node[]} nodes
 * @param {Node} from
 * @param {number[]} direction
 */
export function nodeTowards(nodes, from, [dx, dy]) {
  return least(nodes, Infinity, ({ x, y }) => {
    const ahead = (x - from.x) * dx + (y - from.y) * dy;
    return ahead > 0 ? ahead + 2 * Math.abs((x - from.x) * dy - (y - from.y) * dx) : Infinity;
  });
}

/**
 * @template T
 * @param {T[]} things
 * @param {number} limit
 * @param {(thing: T) => number} distanceOf
 * @returns {T | null}
 */
function least(things, limit, distanceOf) {
  let [best, nearest] = [/** @type {T | null} */ (null), limit];
  for (const thing of things) {
    const distance = distanceOf(thing);
    if (distance < nearest) [best, nearest] = [thing, distance];
  }
  return best;
}

// Records along a dated axis: decisions above it and events below, each in the nearest lane that has room.

import { scaleUtc } from "../d3.js";
import { DAY_MS } from "../scene.js";

/** @import { Scene } from "../scene.js" */

export const LABEL_WIDTH = 190;
const LANE = 21;
/** A few records fit beside the list at a zoom that can be read. */
const SHORTEST_AXIS = 420;
/** Further out than this, the lanes are too close for every record to have its name. */
export const LEGIBLE_ZOOM = 0.7;

/** @param {Scene} scene */
export function timeScale(scene) {
  const times = scene.nodes
    .map((node) => Date.parse(node.date))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const [first, last] = times.length ? [times[0], times[times.length - 1]] : [0, 0];
  const roomy = Math.max(SHORTEST_AXIS, Math.sqrt(scene.nodes.length * LABEL_WIDTH * LANE * 3.2));
  return scaleUtc([first, last + DAY_MS], [0, roomy]);
}

/** @param {Scene} scene */
export function placeOnTimeline(scene) {
  const scale = timeScale(scene);
  // A day's records are spread over it, in the order written.
  for (const day of Map.groupBy(scene.nodes, (node) => `${node.group} ${node.date}`).values()) {
    day.forEach((node, at) => {
      node.x = node.date ? scale(Date.parse(node.date) + (DAY_MS * at) / day.length) : -LABEL_WIDTH - 60;
    });
  }
  const [above, below] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
  for (const node of [...scene.nodes].sort((a, b) => a.x - b.x)) {
    const isEvent = scene.groups[node.group].id === "event";
    const ends = isEvent ? below : above;
    const free = ends.findIndex((end) => end <= node.x);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = node.x + LABEL_WIDTH + 30;
    node.y = isEvent ? 44 + lane * LANE : -26 - lane * LANE;
  }
}

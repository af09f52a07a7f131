// Records along a dated axis: decisions above it and events below, each in the nearest lane that has room.

import { scaleUtc } from "../d3.js";

/** @import { Scene } from "../scene.js" */

export const LABEL_WIDTH = 190;
const LANE = 21;
const DAY = 86_400_000;

/** @param {Scene} scene */
export function timeScale(scene) {
  const times = scene.nodes
    .map((node) => Date.parse(node.date))
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const [first, last] = times.length ? [times[0], times[times.length - 1]] : [0, 0];
  const roomy = Math.max(700, Math.sqrt(scene.nodes.length * LABEL_WIDTH * LANE * 2.4));
  const width = Math.min(roomy, ((last - first) / DAY + 1) * (LABEL_WIDTH + 40));
  return scaleUtc([first, last + DAY], [0, width]);
}

/** @param {Scene} scene */
export function placeOnTimeline(scene) {
  const scale = timeScale(scene);
  for (const node of scene.nodes) node.x = node.date ? scale(Date.parse(node.date)) : -LABEL_WIDTH - 60;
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

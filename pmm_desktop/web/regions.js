// A region at one step of history and one zoom: how large it is, how lively, and whether its notes are in sight.

import { countUpTo, DAY_MS } from "./scene.js";

/** @import { Scene, Node } from "./scene.js" */
/** @import { Visibility } from "./visibility.js" */

/** A subject that has been quiet for this share of the vault's time, or this many days, is half faded. */
const HALF_FADED = { share: 0.3, days: 14 };
/** A region opens between these two radii on the screen. */
export const SHUT = 105;
export const OPEN = 140;
/** A region's notes need this many pixels between them. A vault with fewer than FEW_NODES opens its regions sooner. */
const LEAST_ROOM = 15;
const FEW_NODES = 45;

/**
 * @typedef {object} Growth
 * @property {number} size The share of its full radius, by its days and its notes so far.
 * @property {number} liveliness From 0 for long quiet to 1 for worked on just now.
 * @property {number} notes How many of its nodes are in sight.
 * @property {number} days
 */

/**
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Node} region
 * @returns {Growth}
 */
export function growthOf(scene, { step, nodes: looks }, region) {
  const nodes = region.holds?.nodes ?? [];
  const days = countUpTo(region.sessions, step);
  const born = nodes.findLastIndex((node) => node.presence[0] <= step) + 1;
  const share = Math.max(born / Math.max(1, nodes.length), days / Math.max(1, region.sessions.length));
  const notes = nodes.reduce((sum, node) => sum + Number(looks[node.index] > 0), 0);
  const size = step === scene.lastStep ? 1 : Math.min(1, 0.22 + 0.85 * Math.sqrt(share));
  return { size, liveliness: livelinessOf(scene, step, region, days), notes, days };
}

/**
 * Return how open a region is: 0 when its notes are only a texture, 1 when they can be read and picked.
 * @param {Scene} scene
 * @param {Node} region
 * @param {number} zoom
 */
export function openness(scene, region, zoom) {
  const [first] = region.holds?.nodes ?? [];
  if (!first) return 0;
  const radius = region.radius * zoom * (scene.nodes.length - scene.regions.length < FEW_NODES ? 1.8 : 1);
  return Math.max(0, Math.min(1, (radius - SHUT) / (OPEN - SHUT), (first.room * zoom - LEAST_ROOM + 5) / 5));
}

/**
 * Whether a node can be picked and labelled. A node outside all regions always can.
 * @param {Scene} scene
 * @param {Node} node
 * @param {number} zoom
 */
export function isInSight(scene, node, zoom) {
  return !node.region || openness(scene, /** @type {Node} */ (scene.byId.get(node.region)), zoom) > 0.5;
}

/**
 * @param {Scene} scene
 * @param {number} step
 * @param {Node} region
 * @param {number} days
 */
function livelinessOf(scene, step, region, days) {
  if (!region.date || scene.steps.length < 2) return region.holds?.weight ? 0.7 : 0.4;
  if (!days) return 0.4;
  const [start, now, stepped] = [0, step, region.sessions[days - 1]].map((at) => Date.parse(scene.steps[at].date));
  const quiet = Math.max(0, now - Math.min(stepped, Date.parse(region.date)));
  return 1 / (1 + quiet / Math.max(HALF_FADED.days * DAY_MS, HALF_FADED.share * (now - start)));
}

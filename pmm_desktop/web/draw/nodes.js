// Draws nodes, and the rings that mark them.

import { ADDED, DIM, MOVED, REMOVED } from "../visibility.js";
import { trace } from "./shapes.js";

/** @import { Node } from "../scene.js" */
/** @import { Frame } from "./frame.js" */

/** Below this radius a shape can't be told from a square, which is much quicker to fill. */
const DOT = 2;
/** In regions that are shut, more rings than this would run together. */
const MOST_RINGS_IN_TEXTURE = 80;

/**
 * @param {Frame} frame
 * @param {Node[]} nodes
 * @param {{strengths?: Map<Node, number>, color?: string, alpha?: number}} [manner] `strengths` are for nodes that stand
 * out. The nodes of a region have its `color` and `alpha`.
 */
export function drawNodes(frame, nodes, { strengths, color: shared, alpha: usual = 1 } = {}) {
  const { context, scene, visible, palette } = frame;
  const colors = scene.groups.map((group) => shared ?? palette.ink(group.color));
  let [color, alpha] = ["", 1];
  for (const node of nodes) {
    const look = visible.nodes[node.index];
    const x = frame.x(node);
    const y = frame.y(node);
    const radius = frame.radius(node);
    const strength = strengths?.get(node);
    const wanted =
      look === REMOVED ? 0.15 : strength ? 0.3 + 0.7 * strength : look === DIM ? 0.24 : look > DIM ? 1 : usual;
    if (color !== colors[node.group]) context.fillStyle = color = colors[node.group];
    if (alpha !== wanted) context.globalAlpha = alpha = wanted;
    if (radius < (shared ? DOT / 2 : DOT)) {
      context.fillRect(x - radius, y - radius, radius * 1.8, radius * 1.8);
    } else {
      context.beginPath();
      trace(context, scene.groups[node.group].shape, x, y, radius);
      context.fill();
    }
  }
  context.globalAlpha = 1;
  const { added, removed, moved } = visible.totals;
  if (usual < 0.5 && added + removed + moved > MOST_RINGS_IN_TEXTURE) return;
  const marked = (/** @type {number} */ look) => nodes.filter((node) => visible.nodes[node.index] === look);
  drawRings(frame, marked(ADDED), palette.added);
  drawRings(frame, marked(REMOVED), palette.removed, [3, 2.5]);
  drawRings(frame, marked(MOVED), palette.accent);
}

/**
 * @param {Frame} frame
 * @param {Node[]} nodes
 * @param {string} color
 * @param {number[]} dashes
 */
export function drawRings(frame, nodes, color, dashes = []) {
  const { context } = frame;
  context.strokeStyle = color;
  context.lineWidth = nodes.length > 500 ? 1 : 1.6;
  context.setLineDash(dashes);
  for (const node of nodes) {
    context.beginPath();
    context.arc(frame.x(node), frame.y(node), frame.radius(node) * 1.25 + 2.5, 0, 2 * Math.PI);
    context.stroke();
  }
  context.setLineDash([]);
}

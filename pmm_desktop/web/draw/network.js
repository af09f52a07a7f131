// Draws the view of links, the timeline and the attention map: a backdrop, edges, nodes, and the names that fit.

import { LEGIBLE_ZOOM } from "../layout/timeline.js";
import { ADDED, DIM, SHOWN } from "../visibility.js";
import { drawAxis, drawCaptions, drawHulls, drawPockets } from "./backdrop.js";
import { drawEdges } from "./edges.js";
import { drawNodes } from "./nodes.js";

/** @import { Edge, Node } from "../scene.js" */
/** @import { Caption } from "./backdrop.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Labels } from "./labels.js" */

/** More nodes and edges than this can't be drawn in a frame's time without a GPU. */
export const LARGE = 3000;
/** While a large graph keeps changing, only about this many of its edges are drawn. */
const SKETCHED = 2600;
const MANY_POCKETS = 8;
/** How many of the most important nodes, and of the marked ones, get their labels placed before the captions. */
const LEADING = 14;
const LEADING_MARKED = 25;
/** From this zoom on, there is room for less important text. */
const CLOSE = 1.2;

/**
 * Draw the graph, and return whether that was possible: the nodes must have their first positions.
 * @param {Frame} frame
 * @param {Labels} labels
 * @param {{showsHulls: boolean, isSketch: boolean}} manner
 */
export function drawNetwork(frame, labels, { showsHulls, isSketch }) {
  const { scene, visible, hub } = frame;
  const nodes = scene.byImportance.filter((node) => visible.nodes[node.index] && frame.contains(node, 30));
  if (!nodes.length && scene.nodes.some((node) => Number.isNaN(node.x))) return false;
  const stride = isSketch ? Math.ceil(visible.totals.edges / SKETCHED) : 1;
  const edges = scene.edges.filter((edge) => {
    const look = visible.edges[edge.index];
    return look && (look !== SHOWN || edge.index % stride === 0) && crosses(frame, edge);
  });
  const captions = !showsHulls ? [] : scene.view.hasPockets ? drawPockets(frame) : drawHulls(frame);
  if (scene.arrangement === "timeline" && !hub) drawAxis(frame, labels);
  drawEdges(frame, edges, hub !== null);
  // A crowd is drawn one colour at a time, which is quicker. Otherwise the important lie on top.
  const byColor = () => [...Map.groupBy(nodes, (node) => node.group).values()].flat();
  drawNodes(frame, nodes.length > LARGE ? byColor() : nodes.toReversed());
  const hasRoomForAll = hub || (scene.arrangement === "timeline" && frame.transform.k >= LEGIBLE_ZOOM);
  if (hasRoomForAll) labels.nameNodes(nodes, nodes.length);
  else nameTheImportant(frame, labels, nodes, captions);
  if (edges.length < 260 && frame.transform.k > 0.9) labels.nameEdges(edges);
  return true;
}

/** @type {(frame: Frame, labels: Labels, nodes: Node[], captions: Caption[]) => void} */
function nameTheImportant({ scene, visible, transform }, labels, nodes, captions) {
  const lively = nodes.filter((node) => visible.nodes[node.index] !== DIM || transform.k > 1.8);
  const marked = lively.filter((node) => visible.nodes[node.index] >= ADDED).slice(0, LEADING_MARKED);
  // Among many pockets their names come first, and of the files only those that a line or several sessions explain.
  const isCrowded = scene.view.hasPockets && captions.length > MANY_POCKETS && transform.k < CLOSE;
  const stands = (/** @type {Node} */ node) => node.importance > 2 || node.edges.some((e) => visible.edges[e.index]);
  const ordered = [...new Set([...marked, ...lively])];
  const named = isCrowded ? ordered.filter(stands).slice(0, 16) : ordered;
  const first = isCrowded ? [] : named.slice(0, LEADING);
  labels.avoid([...marked, ...lively.slice(0, LEADING)]);
  labels.nameNodes(first, nodes.length);
  drawCaptions(labels, captions, nodes.length < 150 || transform.k > CLOSE);
  labels.avoid(lively.slice(LEADING, lively.length < 300 ? 300 : 120));
  labels.nameNodes(named.slice(first.length), nodes.length);
}

/**
 * Whether the edge's bounding box touches the frame.
 * @param {Frame} frame
 * @param {Edge} edge
 */
function crosses(frame, { source, target }) {
  const x = frame.x(source);
  const y = frame.y(source);
  const u = frame.x(target);
  const v = frame.y(target);
  return (
    (x > 0 || u > 0) &&
    (y > 0 || v > 0) &&
    (x < frame.width || u < frame.width) &&
    (y < frame.height || v < frame.height)
  );
}

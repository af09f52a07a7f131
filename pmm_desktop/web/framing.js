// What the camera shows: everything, or the focus and what orbits it.

import { coAccess } from "./emphasis.js";
import { orbit } from "./layout/orbit.js";
import { LABEL_WIDTH } from "./layout/timeline.js";
import { isInSight } from "./regions.js";
import { visibility } from "./visibility.js";

/** @import { Graph } from "./graph.js" */
/** @import { Node } from "./scene.js" */

const NOTES_ACROSS = 7;
const CLOSEST = 12;

/**
 * Go with the focus: reorbit on the attention map, and elsewhere keep it in sight.
 * @param {Graph} graph
 * @param {boolean} atOnce
 * @param {string} [left] The id of the node that had the focus before.
 */
export function follow(graph, atOnce, left = "") {
  const { shown, focus, arranger, camera } = graph;
  if (!shown || arranger.isFirstLayout) return;
  const { scene, visible } = shown;
  const isInstant = atOnce || graph.state.reduceMotion;
  if (focus?.holds || (!focus && scene.byId.get(left)?.holds)) {
    fit(graph, isInstant);
  } else if (focus && !isInSight(scene, focus, camera.transform.k)) {
    frameRegion(graph, /** @type {Node} */ (scene.byId.get(focus.region)), focus, isInstant);
  } else if (!scene.view.reorbits) {
    if (focus?.region) camera.isFitted = false; // Or the Reader, opening, would take the view out of the region.
    camera.reveal(focus);
  } else if (focus) {
    const homes = arranger.homes ?? scene.nodes.map(({ x, y }) => ({ x, y }));
    const { places, reach } = orbit(homes, focus, coAccess(scene, visible, focus));
    arranger.visit(scene.nodes, places, isInstant);
    camera.frame(corners(places[focus.index], reach), isInstant);
  } else if (arranger.homes) {
    const { transform } = graph.memo;
    arranger.visit(scene.nodes, null, isInstant);
    if (transform) camera.moveTo(transform, isInstant);
    else fit(graph, isInstant);
  }
}

/**
 * @param {Graph} graph
 * @param {boolean} atOnce
 */
export function fit(graph, atOnce) {
  const { shown, focus, arranger, camera } = graph;
  if (!shown) return;
  const { scene, visible } = shown;
  if (scene.view.reorbits && focus && arranger.homes) return follow(graph, atOnce);
  if (focus?.holds) return frameRegion(graph, focus, focus, atOnce);
  // Seen from the past, it leaves room for what is to come.
  const present = visibility(scene, { ...graph.state, step: null, range: null }, graph.filtersOf(scene));
  const points = scene.nodes
    .filter((node) => visible.nodes[node.index] || present.nodes[node.index])
    .flatMap((node) => (node.holds ? corners(node, node.radius - 24) : [arranger.homes?.[node.index] ?? node]));
  const labelEnds = scene.arrangement === "timeline" ? points.map(({ x, y }) => ({ x: x + LABEL_WIDTH, y })) : [];
  camera.isFitted = true;
  camera.frame([...points, ...labelEnds], atOnce);
}

/**
 * Fill the view with a region. For a note in a crowded one, go as much closer as it takes to read it.
 * @param {Graph} graph
 * @param {Node} region
 * @param {Node} centre The region itself, or a node in it.
 * @param {boolean} atOnce
 */
function frameRegion({ camera }, region, centre, atOnce) {
  const reach = Math.min(region.radius, NOTES_ACROSS * centre.room);
  camera.isFitted = centre === region;
  camera.frame(corners(reach < region.radius ? centre : region, reach), atOnce, CLOSEST);
}

/** @type {(centre: {x: number, y: number}, reach: number) => {x: number, y: number}[]} */
const corners = ({ x, y }, reach) => [-reach, reach].map((offset) => ({ x: x + offset, y: y + offset }));

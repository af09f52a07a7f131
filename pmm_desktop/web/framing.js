// Decides what the camera shows: everything, or the focused node and what is drawn around it.

import { coAccess } from "./emphasis.js";
import { fan } from "./layout/fan.js";
import { orbit } from "./layout/orbit.js";
import { LABEL_WIDTH, LEGIBLE_ZOOM } from "./layout/timeline.js";
import { isInSight, OPEN } from "./regions.js";
import { visibility } from "./visibility.js";

/** @import { Picture } from "./draw/frame.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Node } from "./scene.js" */

/** From the middle of the view to its edge, when it closes in on a note. */
const NOTES_ACROSS = 7;
const CLOSEST = 12;
/** A region has its name inside it, so it may reach into the margins, except where the list is. */
const OVERHANG = 28;
/** Any closer, and that overhang would reach past the margin and out of the view. */
const CLOSEST_TO_REGIONS = 1.2;

/**
 * Follow a change of focus: reorbit on the attention map, and elsewhere keep the focused node in sight.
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
  } else if (focus && scene.arrangement === "timeline" && camera.transform.k < LEGIBLE_ZOOM) {
    camera.isFitted = false;
    camera.centre({ x: focus.x + LABEL_WIDTH / 2, y: focus.y }, 1, isInstant);
  } else if (!scene.view.reorbits) {
    if (focus?.region) camera.isFitted = false; // Or the Reader, opening, would take the view out of the region.
    camera.reveal(focus);
  } else if (focus) {
    const { places, reach } = orbit(arranger.places(scene.nodes), focus, coAccess(scene, visible, focus));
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
  if (shown.hub && !arranger.isFirstLayout) return fanOut(graph, shown, shown.hub, atOnce);
  arranger.visit(scene.nodes, null, atOnce || camera.reduceMotion);
  if (focus?.holds) return frameRegion(graph, focus, focus, atOnce);
  // At a past step, the view leaves room for the nodes that come later.
  const present = visibility(scene, { ...graph.state, step: null, range: null }, shown.filters);
  const points = scene.nodes
    .filter((node) => visible.nodes[node.index] || present.nodes[node.index])
    .flatMap((node) => (node.holds ? extentOf(node) : [arranger.homes?.[node.index] ?? node]));
  const labelEnds = scene.arrangement === "timeline" ? points.map(({ x, y }) => ({ x: x + LABEL_WIDTH, y })) : [];
  camera.isFitted = true;
  camera.frame([...points, ...labelEnds], atOnce, scene.regions.length ? CLOSEST_TO_REGIONS : undefined);
}

/** @type {(graph: Graph, picture: Picture, hub: Node, atOnce: boolean) => void} */
function fanOut({ arranger, camera }, { scene, visible }, hub, atOnce) {
  const neighbours = scene.byImportance.filter((node) => node !== hub && visible.nodes[node.index]);
  const homes = arranger.places(scene.nodes);
  neighbours.sort((a, b) => a.group - b.group);
  arranger.visit(scene.nodes, fan(homes, hub, neighbours, camera.clearing), atOnce || camera.reduceMotion);
  camera.isFitted = true;
  camera.centre(homes[hub.index], 1, atOnce);
}

/**
 * Fill the view with a region. For a note in a crowded one, or in a small view, go as much closer as it takes to read it.
 * @param {Graph} graph
 * @param {Node} region
 * @param {Node} centre The region itself, or a node in it.
 * @param {boolean} atOnce
 */
function frameRegion({ camera }, region, centre, atOnce) {
  const { width, height } = camera.clearing;
  const opening = (region.radius * Math.min(width, height)) / 2 / OPEN;
  const reach = Math.min(region.radius, opening, NOTES_ACROSS * centre.room);
  camera.isFitted = centre === region;
  camera.frame(corners(reach < region.radius ? centre : region, reach), atOnce, CLOSEST);
}

/** @type {(centre: {x: number, y: number}, reach: number) => {x: number, y: number}[]} */
const corners = ({ x, y }, reach) => [-reach, reach].map((offset) => ({ x: x + offset, y: y + offset }));

/** @type {(region: Node) => {x: number, y: number}[]} */
const extentOf = ({ x, y, radius }) => [
  { x: x - radius + OVERHANG, y: y - radius + OVERHANG },
  { x: x + radius - OVERHANG, y: y + radius },
];

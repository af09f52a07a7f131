// What the camera shows: everything, or the focus and what orbits it.

import { coAccess } from "./emphasis.js";
import { orbit } from "./layout/orbit.js";
import { LABEL_WIDTH } from "./layout/timeline.js";
import { visibility } from "./visibility.js";

/** @import { Graph } from "./graph.js" */

/**
 * Go with the focus: reorbit on the attention map, and elsewhere keep it in sight.
 * @param {Graph} graph
 * @param {boolean} atOnce
 */
export function follow(graph, atOnce) {
  const { shown, focus, arranger, camera } = graph;
  if (!shown || arranger.isFirstLayout) return;
  const { scene, visible } = shown;
  const isInstant = atOnce || graph.state.reduceMotion;
  if (!scene.view.reorbits) {
    camera.reveal(focus);
  } else if (focus) {
    const homes = arranger.homes ?? scene.nodes.map(({ x, y }) => ({ x, y }));
    const { places, reach } = orbit(homes, focus, coAccess(scene, visible, focus));
    const { x, y } = places[focus.index];
    arranger.visit(scene.nodes, places, isInstant);
    camera.frame(
      [-reach, reach].map((offset) => ({ x: x + offset, y: y + offset })),
      isInstant,
    );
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
  // Seen from the past, it leaves room for what is to come.
  const present = visibility(scene, { ...graph.state, step: null, range: null }, graph.filtersOf(scene));
  const points = scene.nodes
    .filter((node) => visible.nodes[node.index] || present.nodes[node.index])
    .map((node) => arranger.homes?.[node.index] ?? node);
  const labelEnds = scene.arrangement === "timeline" ? points.map(({ x, y }) => ({ x: x + LABEL_WIDTH, y })) : [];
  camera.isFitted = true;
  camera.frame([...points, ...labelEnds], atOnce);
}

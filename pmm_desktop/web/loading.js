// Brings the graph to a new scene, keeping the places and the camera if it is of the same view.

import { explainEmptiness } from "./describing.js";
import { applyDifference } from "./difference.js";
import { follow } from "./framing.js";
import { Scene } from "./scene.js";

/** @import { Graph } from "./graph.js" */
/** @import { Positions } from "./host.js" */

/**
 * @param {Graph} graph
 * @param {number} number The scene that the host wants shown; 0 is none.
 */
export async function load(graph, number) {
  const [from, before] = [graph.shownNumber, graph.shown?.scene];
  const update = number ? await graph.host.scene(from, number) : null;
  const { key, arrangement } = update?.whole ?? before ?? {};
  const isSameView = key === before?.key && arrangement === before?.arrangement;
  // A later load has taken over, or is about to.
  if (number !== graph.state.scene || from !== graph.shownNumber || (number && !update)) return;
  const scene = update && (update.whole ? new Scene(update.whole) : before);
  // The links have given way to regions, so where the user had zoomed to means nothing any more.
  if (key === before?.key && !isSameView) graph.memo.transform = null;
  if (before && isSameView && scene) graph.arranger.freeze(before.nodes);
  else graph.arranger.halt();
  [graph.shownNumber, graph.hovered] = [number, null];
  if (!isSameView) graph.depth = 0;
  document.body.style.visibility = scene ? "" : "hidden";
  if (!scene) {
    graph.shown = graph.renderer.picture = null;
    return;
  }
  for (const difference of update.differences) applyDifference(scene, difference);
  const known = before && isSameView && before !== scene ? graph.arranger.positions(before) : update.positions;
  present(graph, scene, known, isSameView);
}

/**
 * @param {Graph} graph
 * @param {Scene} scene
 * @param {Positions | null} known Null if the nodes that have a position are to keep it.
 * @param {boolean} isSameView
 */
export function present(graph, scene, known, isSameView) {
  if (!scene.byId.has(graph.state.focus)) graph.depth = 0;
  graph.find(scene, graph.search.isLatest);
  const picture = graph.show(scene);
  graph.showSurroundings(picture);
  // Only now, with the legend and the slider in place, does the stage have the shape that the layout is to fill.
  graph.arranger.arrange(scene, known);
  graph.renderer.isRearranged = false;
  const { transform } = graph.memo;
  if (!isSameView) graph.camera.isFitted = !transform;
  if (!isSameView && transform) graph.camera.moveTo(transform, true);
  else if (!isSameView || picture.hub || (scene.view.hasRegions && graph.camera.isFitted)) graph.fit(true);
  if (scene.view.reorbits && graph.focus && !graph.arranger.isBusy) follow(graph, true);
  explainEmptiness(graph, picture);
}

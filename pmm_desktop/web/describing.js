// Fills the parts of the page that put the picture into words: the card, the list and the notice.

import { whyEmpty, whyHidden } from "./absence.js";
import { aboutChange, aboutNode } from "./controls/about.js";
import { showCard } from "./controls/card.js";
import { button, make } from "./controls/dom.js";
import { aboutEmptyScene, showNotice } from "./controls/notice.js";

/** @import { Reason } from "./absence.js" */
/** @import { Child } from "./controls/dom.js" */
/** @import { Picture } from "./draw/frame.js" */
/** @import { Graph } from "./graph.js" */
/** @import { Node } from "./scene.js" */

/**
 * @param {Graph} graph
 * @param {Picture} picture
 */
export function describe(graph, picture) {
  const { focus, listing, depth, host } = graph;
  const { view } = picture.scene;
  showCard(focus ? aboutFocus(graph, picture, focus) : null, {
    depth,
    setDepth: view.reorbits || view.hasRegions ? null : (depth) => graph.limitHops(depth),
    open: !host.exported && focus && focus.holds?.weight !== 0 ? () => graph.open(focus) : null,
    close: () => graph.letGo(),
  });
  graph.list.show(picture, listing, focus, listing?.reason ? explained(graph, listing.reason) : []);
  explainEmptiness(graph, picture);
}

/**
 * @param {Graph} graph
 * @param {Picture} picture
 */
export function explainEmptiness(graph, { scene, visible, filters }) {
  const { camera, arranger, host } = graph;
  if (scene.notice) return showNotice(aboutEmptyScene(scene.notice, host.exported ? null : host.bridge.copy));
  const reason = whyEmpty(scene, visible, filters, graph.focus);
  if (reason) return showNotice([make("h2", "Nothing to show"), ...explained(graph, reason)]);
  const isAstray =
    !(camera.isFitted || camera.isMoving || arranger.isBusy) &&
    !scene.nodes.some((node) => visible.nodes[node.index] && camera.sees(node));
  const back = () => button("button", () => graph.fit(false), null, "Bring it back");
  showNotice(isAstray ? [make("h2", "The graph is out of sight"), back()] : null);
}

/** @type {(graph: Graph, picture: Picture, focus: Node) => Child[]} */
function aboutFocus(graph, picture, focus) {
  const { scene, visible, filters } = picture;
  const [name, facts, ...details] = aboutNode(picture, focus);
  if (!visible.nodes[focus.index]) {
    // Under a limit on hops the graph is empty too, and its notice says why.
    const isExplained = filters.depth > 0 || focus.holds?.weight === 0;
    return [name, ...(isExplained ? [] : explained(graph, whyHidden(scene, focus, visible.step, filters)))];
  }
  // The window has the Reader for the details. An exported page has only the card, on a screen that may have no pointer.
  return [name, facts, ...(graph.host.exported || scene.view.hasSessions ? details : []), aboutChange(picture, focus)];
}

/** @type {(graph: Graph, reason: Reason) => Child[]} */
function explained(graph, { text, remedy }) {
  const apply = () => (remedy?.filters ? graph.filter(remedy.filters) : graph.slider.go(remedy?.step ?? Infinity));
  return [make("p.quiet", text), remedy && button("button", apply, null, remedy.label)];
}

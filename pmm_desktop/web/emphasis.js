// Decides which nodes stand out while the rest is dimmed: a node's neighbours, search matches, or a panel's highlight.

import { countUpTo, otherEnd } from "./scene.js";

/** @import { Scene, Node, Edge } from "./scene.js" */
/** @import { Visibility } from "./visibility.js" */

/**
 * @typedef {object} Emphasis
 * @property {Map<Node, number>} nodes Each with its strength, from 0 to 1.
 * @property {Edge[]} edges
 * @property {Node[]} ringed
 * @property {boolean} dims Whether the rest recedes. A subject and its relatives are only outlined.
 */

/** More rings than this would only be clutter. */
const MOST_RINGED = 40;

/**
 * @typedef {object} Interest
 * @property {Node | undefined} focus
 * @property {Node | null} hovered
 * @property {Node[] | null} chosen The matches of a search, or what a panel lit.
 * @property {boolean} isSearching The search is newer than the focus.
 * @property {boolean} isNarrowed Only the focus's neighbourhood is drawn.
 */

/**
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Interest} interest
 * @returns {Emphasis | null}
 */
export function emphasisOf(scene, visible, { focus, hovered, chosen, isSearching, isNarrowed }) {
  const isDrawn = (/** @type {Node | null | undefined} */ node) => (node && visible.nodes[node.index] ? node : null);
  // A region that has the focus fills the view, and leaves the emphasis to what is in it.
  const kept = isSearching || isNarrowed || focus?.holds ? null : isDrawn(focus);
  const pointed = hovered?.holds && hovered === focus ? null : isDrawn(hovered);
  const centre = scene.view.reorbits ? (kept ?? pointed) : (pointed ?? kept);
  if (centre) return around(scene, visible, centre);
  if (isNarrowed) return { nodes: new Map(), edges: [], ringed: isDrawn(focus) && focus ? [focus] : [], dims: false };
  if (chosen) return among(visible, chosen);
  // In a long range, nodes stand out by how much they changed. Regions are shaded in place instead.
  const { shades } = visible;
  return shades?.size && !scene.view.hasRegions ? { nodes: shades, edges: [], ringed: [], dims: true } : null;
}

/**
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Node} centre
 * @returns {Emphasis}
 */
function around(scene, visible, centre) {
  const edges = centre.edges.filter((edge) => visible.edges[edge.index]);
  const nodes = scene.view.hasSessions
    ? coAccess(scene, visible, centre)
    : new Map(edges.map((e) => [otherEnd(e, centre), 1]));
  return {
    nodes: new Map([[centre, 1], ...nodes]),
    edges,
    ringed: [centre],
    dims: !scene.view.hasRegions || Boolean(centre.region),
  };
}

/**
 * @param {Visibility} visible
 * @param {Node[]} chosen
 * @returns {Emphasis}
 */
function among(visible, chosen) {
  const nodes = new Map(chosen.map((node) => [node, 1]));
  const edges = chosen.flatMap((n) =>
    n.edges.filter((e) => e.source === n && visible.edges[e.index] && nodes.has(e.target)),
  );
  return { nodes, edges, ringed: chosen.length <= MOST_RINGED ? chosen : [], dims: true };
}

/**
 * Return the files used together with one file, strongest first and scaled to 1. The line filter is ignored.
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Node} centre
 * @returns {Map<Node, number>}
 */
export function coAccess(scene, visible, centre) {
  const shared = centre.edges
    .map((edge) => ({ node: otherEnd(edge, centre), weight: countUpTo(scene.evidence[edge.index][0], visible.step) }))
    .filter(({ node, weight }) => weight && visible.nodes[node.index])
    .sort((a, b) => b.weight - a.weight);
  return new Map(shared.map(({ node, weight }) => [node, weight / shared[0].weight]));
}

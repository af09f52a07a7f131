// What stands out while the rest recedes: the neighbours of a node, the matches of a search, or what a panel lit.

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

/**
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Node} centre
 * @returns {Emphasis}
 */
export function around(scene, visible, centre) {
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
export function among(visible, chosen) {
  const nodes = new Map(chosen.map((node) => [node, 1]));
  const edges = chosen.flatMap((n) =>
    n.edges.filter((e) => e.source === n && visible.edges[e.index] && nodes.has(e.target)),
  );
  return { nodes, edges, ringed: chosen.length <= 40 ? chosen : [], dims: true };
}

/**
 * What changed in a long range, the more the stronger. Null if nothing is shaded.
 * @param {Visibility} visible
 * @returns {Emphasis | null}
 */
export function shaded({ shades }) {
  return shades?.size ? { nodes: shades, edges: [], ringed: [], dims: true } : null;
}

/**
 * The files used with one, strongest first, whatever the line filter hides. The strongest has strength 1.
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

/**
 * Names that begin with the text come first, and among equals the important.
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {string} text
 */
export function matching(scene, visible, text) {
  const wanted = fold(text.trim());
  if (!wanted) return [];
  const found = scene.byImportance.filter(
    (node) => visible.nodes[node.index] && fold(`${node.label}\n${node.id}`).includes(wanted),
  );
  return found.sort((a, b) => Number(fold(b.label).startsWith(wanted)) - Number(fold(a.label).startsWith(wanted)));
}

/** @param {string} text */
function fold(text) {
  return text
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "");
}

// Works out which nodes and edges are visible, as a pure function of a scene, a step and the filters.

import { movesIn, shadesOf } from "./marks.js";
import { countUpTo, holds, otherEnd } from "./scene.js";

/** @import { State } from "./host.js" */
/** @import { Scene, Node } from "./scene.js" */

const HIDDEN = 0;
export const SHOWN = 1;
export const DIM = 2;
export const ADDED = 3;
export const REMOVED = 4;
export const MOVED = 5;

/**
 * @typedef {object} Filters
 * @property {string[]} hiddenGroups
 * @property {string[]} hiddenKinds
 * @property {string} section
 * @property {number} depth How far from the focus to show; 0 is everything.
 * @property {number} leastWeight
 * @property {boolean} untouched
 * @property {boolean} hulls
 */

/**
 * @typedef {object} Totals
 * @property {number} nodes
 * @property {number} edges
 * @property {number} added Nodes, as are the next two.
 * @property {number} removed
 * @property {number} moved
 * @property {number} addedLinks Edges that somebody wrote, unlike a mention or the order in time.
 * @property {number} removedLinks
 */

/**
 * @typedef {object} Visibility
 * @property {number} step
 * @property {boolean} marks Whether what came and went is marked.
 * @property {boolean} marksAll False where it is marked only among the lit nodes.
 * @property {Uint8Array} nodes
 * @property {Uint8Array} unlimited Like `nodes`, but ignoring the limit on hops.
 * @property {Uint8Array} edges
 * @property {number[]} groupCounts How many nodes of each group exist at the step, filtered out or not.
 * @property {Totals} totals
 * @property {Map<Node, Node>} origins For each file that moved, the node that it was.
 * @property {Map<Node, number>} [shades] In place of marks, for a long range: how much each part changed, from 0 to 1.
 * @property {Map<Node, number>} [changes] Like `shades`, but as numbers of entries.
 */

/**
 * @param {Scene} scene
 * @returns {Filters}
 */
export function defaultFilters(scene) {
  const repeated = scene.evidence.filter(([sessions]) => sessions.length > 1).length;
  const leastWeight = repeated >= Math.min(8, scene.evidence.length / 2) && repeated > 0 ? 2 : 1;
  const hiddenGroups = scene.groups.filter((group) => group.hidden).map((group) => group.id);
  return { hiddenGroups, hiddenKinds: [], section: "", depth: 0, leastWeight, untouched: true, hulls: true };
}

/**
 * @param {Scene} scene
 * @param {Pick<State, "step" | "range" | "focus"> & Partial<Pick<State, "lit" | "shades">>} moment
 * @param {Filters} filters
 * @returns {Visibility}
 */
export function visibility(scene, { step: chosen, range, focus, lit = [], shades = {} }, filters) {
  const step = Math.min(chosen ?? scene.lastStep, scene.lastStep);
  const since = range ? Math.min(range[0], step + 1) : (chosen ?? step + 1);
  const isShaded = !lit.length && since < step && Object.keys(shades).length > 0;
  const marks = !scene.view.hasSessions && !isShaded && since > 0 && since <= step;
  const only = lit.length ? new Set(lit) : null;
  const { origins, left } = movesIn(scene, marks ? since : step + 1, step);
  /** @type {(node: Node) => boolean} */
  const isMarked = (node) => marks && !left.has(node) && (only?.has(node.id) ?? true);
  /** @type {(presence: number[], isMarked: boolean) => number} */
  const look = (presence, isMarked) => {
    const isThere = holds(presence, step);
    if (!isMarked) return isThere ? SHOWN : HIDDEN;
    if (isThere) return holds(presence, since - 1) ? SHOWN : ADDED;
    return countUpTo(presence, step) > countUpTo(presence, since - 1) ? REMOVED : HIDDEN;
  };

  const nodes = new Uint8Array(scene.nodes.length);
  const groupCounts = scene.groups.map(() => 0);
  const groupShown = scene.groups.map((group) => !filters.hiddenGroups.includes(group.id));
  for (const node of scene.nodes) {
    const isUntouched = scene.view.hasSessions && !(node.sessions[0] <= step);
    let value = isUntouched ? (filters.untouched ? DIM : HIDDEN) : look(node.presence, isMarked(node));
    if (value === ADDED && origins.has(node)) value = MOVED;
    if (value !== HIDDEN && value !== REMOVED && node.holds?.weight !== 0) groupCounts[node.group]++;
    if (groupShown[node.group]) nodes[node.index] = value;
  }
  for (const { id, weight } of scene.regions) {
    const region = /** @type {Node} */ (scene.byId.get(id));
    const held = region.holds?.nodes ?? [];
    if (!groupShown[region.group]) for (const node of held) nodes[node.index] = HIDDEN;
    if (!weight && !held.some((node) => nodes[node.index])) nodes[region.index] = HIDDEN;
  }

  const edges = new Uint8Array(scene.edges.length);
  const kindShown = scene.kinds.map((kind) => !filters.hiddenKinds.includes(kind.id));
  for (const { index, source, target, kind, section, presence } of scene.edges) {
    if (!nodes[source.index] || !nodes[target.index] || !kindShown[kind]) continue;
    if (filters.section && section !== filters.section) continue;
    if (scene.view.hasSessions && !(scene.evidence[index][0][filters.leastWeight - 1] <= step)) continue;
    const hasMoved = nodes[source.index] === MOVED || nodes[target.index] === MOVED;
    edges[index] = look(presence, isMarked(source) && isMarked(target) && !hasMoved);
  }

  const centre = scene.byId.get(focus);
  if (filters.section && !scene.view.hasRegions)
    keepOnly(scene, nodes, edges, new Set(scene.nodes.filter((n) => n.edges.some((e) => edges[e.index]))));
  const unlimited = centre && filters.depth ? nodes.slice() : nodes;
  if (centre && filters.depth) keepOnly(scene, nodes, edges, neighbourhood(centre, edges, filters.depth));
  if (centre && filters.depth === 1) {
    for (const { index, source, target } of scene.edges)
      if (source !== centre && target !== centre) edges[index] = HIDDEN;
  }
  const shading = isShaded ? shadesOf(scene, shades, [since, step], nodes) : {};
  return {
    step,
    marks,
    marksAll: marks && !only,
    nodes,
    unlimited,
    edges,
    groupCounts,
    origins,
    totals: totals(scene, nodes, edges),
    ...shading,
  };
}

/**
 * @param {Node} centre
 * @param {Uint8Array} edges Only the visible ones are followed.
 * @param {number} depth
 */
export function neighbourhood(centre, edges, depth) {
  const reached = new Set([centre]);
  for (let hop = 0; hop < depth; hop++) {
    for (const node of [...reached]) {
      for (const edge of node.edges) if (edges[edge.index]) reached.add(otherEnd(edge, node));
    }
  }
  return reached;
}

/**
 * @param {Scene} scene
 * @param {Uint8Array} nodes
 * @param {Uint8Array} edges
 * @param {Set<Node>} kept
 */
function keepOnly(scene, nodes, edges, kept) {
  for (const node of scene.nodes) {
    if (kept.has(node)) continue;
    nodes[node.index] = HIDDEN;
    for (const edge of node.edges) edges[edge.index] = HIDDEN;
  }
}

/**
 * @param {Scene} scene
 * @param {Uint8Array} nodes
 * @param {Uint8Array} edges
 * @returns {Totals}
 */
function totals(scene, nodes, edges) {
  const [ofNodes, ofEdges, ofLinks] = [0, 1, 2].map(() => new Uint32Array(MOVED + 1));
  for (let at = 0; at < nodes.length; at++) ofNodes[nodes[at]]++;
  for (let at = 0; at < edges.length; at++) {
    ofEdges[edges[at]]++;
    if (edges[at] >= ADDED && scene.isWritten(scene.edges[at])) ofLinks[edges[at]]++;
  }
  return {
    nodes: ofNodes[SHOWN] + ofNodes[DIM] + ofNodes[ADDED] + ofNodes[MOVED],
    edges: ofEdges[SHOWN] + ofEdges[ADDED],
    added: ofNodes[ADDED],
    removed: ofNodes[REMOVED],
    moved: ofNodes[MOVED],
    addedLinks: ofLinks[ADDED],
    removedLinks: ofLinks[REMOVED],
  };
}

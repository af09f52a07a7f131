// The kinds of view (see scene/views.py), by what each does in its own way.

/** @import { Scene, Node } from "./scene.js" */

/**
 * @typedef {object} View
 * @property {boolean} hasSessions Its steps are sessions, which its nodes and edges list. Otherwise they are revisions.
 * @property {boolean} hasPockets Its nodes are gathered by group. Otherwise they follow their edges.
 * @property {boolean} hasRegions Its nodes lie inside those that are subjects.
 * @property {boolean} reorbits A focused node draws the others around it.
 * @property {number} growth The most that a node's radius grows by, for each square root of its importance.
 * @property {number} dimmed The opacity of the rest while something stands out.
 * @property {number} manyEdges With more edges in sight than this, they are drawn fainter.
 * @property {(scene: Scene, node: Node) => number} importanceOf
 * @property {(node: Node) => string} titleOf
 * @property {(scene: Scene, node: Node) => string} placeOf A node keeps its position while this stays the same.
 */

/** @type {View} */
const MEMORY = {
  hasSessions: false,
  hasPockets: false,
  hasRegions: false,
  reorbits: false,
  growth: 3,
  dimmed: 0.2,
  manyEdges: 500,
  importanceOf: (scene, node) =>
    node.edges.reduce((sum, { source, target, kind }) => {
      return scene.isAside(source) || scene.isAside(target) ? sum : sum + scene.kindWeights[kind];
    }, 0),
  titleOf: (node) => node.label,
  placeOf: (_, node) => node.id,
};

/** @type {View} */
const ATTENTION = {
  hasSessions: true,
  hasPockets: true,
  hasRegions: false,
  reorbits: true,
  growth: 3.2,
  dimmed: 0.2,
  manyEdges: 60,
  importanceOf: (_, node) => node.sessions.length,
  titleOf: (node) => node.id,
  placeOf: (scene, node) => `${scene.groups[node.group].id}/${node.id}`,
};

/** @type {View} */
const SUBJECTS = { ...MEMORY, hasRegions: true, growth: 1.2, dimmed: 0.45, placeOf: (_, node) => `regions/${node.id}` };

/** By arrangement. */
export const VIEWS = { force: MEMORY, regions: SUBJECTS, timeline: MEMORY, pockets: ATTENTION };

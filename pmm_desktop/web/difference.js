// Updates a scene in place from a SceneDifference (see graph/scene/shapes.py). Its nodes keep their positions.

import { attach, nodeFrom, stepFrom } from "./scene.js";

/** @import { Edge, Evidence, Node, NodeRow, Scene, SceneData, StepRow } from "./scene.js" */
/** @typedef {[string, string, number, number[], string, string, Evidence | null]} NamedEdge */

/**
 * @typedef {object} Difference
 * @property {SceneData} frame
 * @property {{name: string, theme: string, members: string[], presences: number[][]}[]} hulls
 * @property {NodeRow[]} nodes
 * @property {string[]} removedNodes
 * @property {NamedEdge[]} edges
 * @property {NamedEdge[]} removedEdges
 * @property {number} keptSteps
 * @property {StepRow[]} steps
 */

/**
 * @param {Scene} scene
 * @param {Difference} difference
 */
export function applyDifference(scene, difference) {
  const named = (/** @type {string} */ id) => /** @type {Node} */ (scene.byId.get(id));
  removeEdges(scene, difference.removedEdges, named);
  removeNodes(scene, difference.removedNodes);
  const places = scene.nodes.map((node) => scene.view.placeOf(scene, node));

  const { groups, regions, projects, project, notice } = difference.frame;
  Object.assign(scene, { groups, regions, projects, project, notice });
  for (const row of difference.nodes) putNode(scene, row);
  places.forEach((place, index) => {
    if (place !== scene.view.placeOf(scene, scene.nodes[index])) Object.assign(scene.nodes[index], { x: NaN, y: NaN });
  });
  for (const [from, to, kind, presence, label, section, evidence] of difference.edges) {
    const index = scene.edges.length;
    scene.edges.push(attach({ index, source: named(from), target: named(to), kind, presence, label, section }));
    if (evidence) scene.evidence.push(evidence);
  }
  scene.hulls = difference.hulls.map((hull) => ({ ...hull, members: hull.members.map(named) }));
  scene.steps = [...scene.steps.slice(0, difference.keptSteps), ...difference.steps.map(stepFrom)];
  scene.summarise();
}

/**
 * @param {Scene} scene
 * @param {NodeRow} row
 */
function putNode(scene, row) {
  const node = nodeFrom(row, scene.nodes.length);
  const known = scene.byId.get(node.id);
  if (known) {
    const { label, group, presence, detail, date, sessions, region } = node;
    Object.assign(known, { label, group, presence, detail, date, sessions, region });
  } else {
    scene.nodes.push(node);
    scene.byId.set(node.id, node);
  }
}

/**
 * @param {Scene} scene
 * @param {string[]} ids
 */
function removeNodes(scene, ids) {
  if (!ids.length) return;
  for (const id of ids) scene.byId.delete(id);
  scene.nodes = renumbered(scene.nodes.filter((node) => scene.byId.has(node.id)));
}

/**
 * @param {Scene} scene
 * @param {NamedEdge[]} rows
 * @param {(id: string) => Node} named
 */
function removeEdges(scene, rows, named) {
  /** @type {Set<Edge>} */
  const gone = new Set();
  for (const [from, to, kind, presence, label, section] of rows) {
    const [source, target] = [named(from), named(to)];
    const edge = (source.edges.length < target.edges.length ? source : target).edges.find(
      (e) =>
        e.source === source &&
        e.target === target &&
        e.kind === kind &&
        e.label === label &&
        e.section === section &&
        e.presence.join() === presence.join() &&
        !gone.has(e),
    );
    if (edge) gone.add(edge);
  }
  if (!gone.size) return;
  for (const node of new Set([...gone].flatMap(({ source, target }) => [source, target]))) {
    node.edges = node.edges.filter((edge) => !gone.has(edge));
  }
  scene.evidence = scene.evidence.filter((_, index) => !gone.has(scene.edges[index]));
  scene.edges = renumbered(scene.edges.filter((edge) => !gone.has(edge)));
}

/**
 * @template {{index: number}} T
 * @param {T[]} things
 */
function renumbered(things) {
  things.forEach((thing, index) => {
    thing.index = index;
  });
  return things;
}

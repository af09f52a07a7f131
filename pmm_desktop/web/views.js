// The kinds of view (see graph/scene/views.py), and how each one differs from the others.

/** @import { Scene, Node } from "./scene.js" */

/**
 * @typedef {object} View
 * @property {string} name
 * @property {string[]} guide How to read it, for an exported page. The first sentence is always in sight.
 * @property {string} guideToTime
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
  name: "Links",
  guide: [
    "Each mark is a note, or something that the notes record. Lines join those that name each other.",
    "The larger a mark, the more it is linked. Choose one to see its neighbours, and “1 hop” to see only those.",
  ],
  guideToTime:
    "The slider goes back through history. What a step added has a green ring, and what it removed a red one.",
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
  name: "Attention",
  guide: [
    "Each mark is a file that the agent used. Lines join files that were used in the same session.",
    "The larger a mark or the wider a line, the more sessions. A dashed line is fading from use.",
    "Choose a file to draw those that were used with it around it.",
  ],
  guideToTime: "The slider goes back through the sessions.",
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
const SUBJECTS = {
  ...MEMORY,
  name: "Subjects",
  guide: [
    "Each circle is a project or a topic, and holds its notes. Stars are people, and hexagons tools.",
    "The larger a circle, the more was written about it. The paler, the longer ago. Choose one to see inside it.",
  ],
  hasRegions: true,
  growth: 1.2,
  dimmed: 0.45,
  placeOf: (_, node) => `regions/${node.id}`,
};

/** @type {View} */
const TIMELINE = {
  ...MEMORY,
  name: "Timeline",
  guide: ["Decisions are above the line of dates, and events below it. The list has them all, newest first."],
  dimmed: 0.6,
};

/** The kind of view for each arrangement. */
export const VIEWS = { force: MEMORY, regions: SUBJECTS, timeline: TIMELINE, pockets: ATTENTION };

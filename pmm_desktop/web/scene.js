// A scene as Python sends it (see graph/scene/shapes.py), and as objects that know their neighbours.

import { VIEWS } from "./views.js";

/** @typedef {{id: string, label: string, color: string, shape: string, hidden: boolean}} Style */
/** @typedef {{name: string, date: string, message: string, activity: number, journals: string[], renamed: [string, string][]}} Step */
/** @typedef {{id: string, label: string, color: string, score: number, dates: string[]}} Project */
/** @typedef {{id: string, color: string, weight: number}} Region */
/** @typedef {{title: string, text: string, advice: string, prompt: string}} Notice */
/** @typedef {[string, string, number, number[], string, string, number[], string]} NodeRow */
/** @typedef {[string, string, string, number, string[], [string, string][]]} StepRow */
/** @typedef {[number[], number[], number[]]} Evidence */

/**
 * @typedef {object} SceneData
 * @property {string} key
 * @property {"force" | "regions" | "timeline" | "pockets"} arrangement
 * @property {Style[]} groups
 * @property {Style[]} kinds
 * @property {NodeRow[]} nodes
 * @property {[number, number, number, number[], number, number][]} edges
 * @property {StepRow[]} steps
 * @property {string[]} texts
 * @property {{name: string, theme: string, members: number[], presences: number[][]}[]} hulls
 * @property {Region[]} regions
 * @property {Evidence[]} evidence
 * @property {Project[]} projects
 * @property {string} project
 * @property {Notice | null} notice
 */

/**
 * @typedef {object} Node
 * @property {number} index
 * @property {string} id
 * @property {string} label
 * @property {number} group
 * @property {number[]} presence
 * @property {string} detail
 * @property {string} date
 * @property {number[]} sessions
 * @property {string} region The id of the region that it is in, if any.
 * @property {Holding | null} holds What is in it, if it is a region.
 * @property {number} room How far it is from the others in its region, or in a fan.
 * @property {Edge[]} edges
 * @property {number} importance
 * @property {number} radius
 * @property {number} x
 * @property {number} y
 */

/**
 * @typedef {object} Holding
 * @property {number} weight 0 for a region that is no subject's.
 * @property {Node[]} nodes All that were ever in it, oldest first.
 * @property {number} present How many of them are there now.
 */

/**
 * @typedef {object} Edge
 * @property {number} index
 * @property {Node} source
 * @property {Node} target
 * @property {number} kind
 * @property {number[]} presence
 * @property {string} label
 * @property {string} section
 */

export const DAY_MS = 86_400_000;
/** How much an edge of each kind says about its ends. Others count for 1. */
const WEIGHTS = /** @type {Record<string, number>} */ ({ mention: 0.3, temporal: 0, link: 0.7 });
const WRITTEN_KINDS = new Set(["relationship", "similarity", "link"]);

export class Scene {
  /** @param {SceneData} data */
  constructor(data) {
    const { key, arrangement, groups, kinds, regions, evidence, projects, project, notice, texts } = data;
    this.key = key;
    this.arrangement = arrangement;
    this.view = VIEWS[arrangement];
    this.groups = groups;
    this.kinds = kinds;
    this.kindWeights = kinds.map((kind) => WEIGHTS[kind.id] ?? 1);
    this.regions = regions;
    this.evidence = evidence;
    this.projects = projects;
    this.project = project;
    this.notice = notice;
    this.steps = data.steps.map(stepFrom);
    this.nodes = data.nodes.map(nodeFrom);
    /** @type {Edge[]} */
    this.edges = data.edges.map(({ 0: from, 1: to, 2: kind, 3: presence, 4: label, 5: section }, index) => {
      const source = this.nodes[from];
      const target = this.nodes[to];
      return attach({ index, source, target, kind, presence, label: texts[label], section: texts[section] });
    });
    this.hulls = data.hulls.map((hull) => ({ ...hull, members: hull.members.map((index) => this.nodes[index]) }));
    /** @type {Map<string, Node>} */
    this.byId = new Map();
    for (const node of this.nodes) this.byId.set(node.id, node);
    /** @type {string[]} */
    this.sections = [];
    /** @type {Set<number>} */
    this.usedGroups = new Set();
    /** @type {Set<number>} */
    this.usedKinds = new Set();
    this.lastStep = 0;
    /** @type {Node[]} */
    this.byImportance = [];
    this.summarise();
  }

  /** Work out all that follows from the nodes, edges and steps. */
  summarise() {
    const sections = new Set([""]);
    this.usedKinds.clear();
    for (const edge of this.edges) {
      if (edge.section) sections.add(edge.section);
      this.usedKinds.add(edge.kind);
    }
    this.sections = [...sections].sort().slice(1);
    this.lastStep = Math.max(0, this.steps.length - 1);
    this.fillRegions();
    this.usedGroups = new Set(this.nodes.filter((node) => !isEmptyRest(node)).map((node) => node.group));
    this.weigh();
    const ranks = this.nodes.map((node) => this.rank(node));
    this.byImportance = this.nodes.toSorted((a, b) => ranks[b.index] - ranks[a.index]);
  }

  fillRegions() {
    const held = Map.groupBy(this.regions.length ? this.nodes : [], (node) => node.region);
    for (const node of held.get("") ?? []) node.holds = null;
    for (const { id, weight } of this.regions) {
      const nodes = (held.get(id) ?? []).sort((a, b) => a.presence[0] - b.presence[0] || (a.id < b.id ? -1 : 1));
      const present = nodes.filter((node) => holds(node.presence, this.lastStep)).length;
      /** @type {Node} */ (this.byId.get(id)).holds = { weight, nodes, present };
    }
  }

  weigh() {
    for (const node of this.nodes) node.importance = this.view.importanceOf(this, node);
    const most = this.nodes.reduce((most, node) => Math.max(most, node.importance), 1);
    const growth = Math.min(this.view.growth, 24 / Math.sqrt(most));
    for (const node of this.nodes) {
      if (this.view.hasRegions && !node.region) node.radius = node.holds ? node.radius : 10;
      else node.radius = this.arrangement === "timeline" ? 5.5 : 3.2 + growth * Math.sqrt(node.importance);
    }
  }

  /**
   * Whether a node's group is hidden by default. Such nodes don't affect the size or place of the rest.
   * @param {Node} node
   */
  isAside(node) {
    return this.groups[node.group].hidden;
  }

  /**
   * Whether the vault itself states an edge. The other edges are inferred, and drawn faintly.
   * @param {Edge} edge
   */
  isWritten(edge) {
    return WRITTEN_KINDS.has(this.kinds[edge.kind].id);
  }

  /**
   * Return a node's priority for a label. Subjects come first, and journals, named only by a date, give way.
   * @param {Node} node
   */
  rank(node) {
    if (this.view.hasRegions && !node.region) return 1e6 * (1 + (node.holds?.weight ?? 0));
    return node.importance * (this.groups[node.group].id === "journal" ? 0.25 : 1);
  }
}

/**
 * Whether a node is a region of notes with no subject that is now empty. Such a region is not drawn.
 * @param {Node} node
 */
export function isEmptyRest({ holds }) {
  return Boolean(holds && !holds.weight && !holds.nodes.length);
}

/**
 * Make a node from its row. The row is unpacked by index, since an array pattern would make an iterator.
 * @param {NodeRow} row
 * @param {number} index
 * @returns {Node}
 */
export function nodeFrom(
  { 0: id, 1: label, 2: group, 3: presence, 4: detail, 5: date, 6: sessions, 7: region },
  index,
) {
  return {
    index,
    id,
    label,
    group,
    presence,
    detail,
    date,
    sessions,
    region,
    holds: null,
    room: Infinity,
    edges: [],
    importance: 0.0,
    radius: 0.0,
    x: NaN,
    y: NaN,
  };
}

/**
 * @param {StepRow} row
 * @returns {Step}
 */
export function stepFrom({ 0: name, 1: date, 2: message, 3: activity, 4: journals, 5: renamed }) {
  return { name, date, message, activity, journals, renamed };
}

/**
 * Add an edge to the edge lists of both its nodes.
 * @param {Edge} edge
 */
export function attach(edge) {
  edge.source.edges.push(edge);
  edge.target.edges.push(edge);
  return edge;
}

/**
 * @param {Edge} edge
 * @param {Node} node
 */
export function otherEnd(edge, node) {
  return edge.source === node ? edge.target : edge.source;
}

/**
 * Count the ascending `steps` that are at or before `step`.
 * @param {number[]} steps
 * @param {number} step
 */
export function countUpTo(steps, step) {
  let count = 0;
  while (count < steps.length && steps[count] <= step) count++;
  return count;
}

/**
 * Whether something exists at a step. Its `presence` lists the steps at which it came and went, in turn.
 * @param {number[]} presence
 * @param {number} step
 */
export function holds(presence, step) {
  return countUpTo(presence, step) % 2 === 1;
}

// Builds the masses and springs to simulate, for each arrangement that is found by simulation.

import { packSiblings } from "../d3.js";
import { sunflower } from "./communities.js";

/** @import { Scene, Node } from "../scene.js" */
/** @import { Job, Spring } from "./simulation.js" */

const CHARGE = 150;
const GRAVITY = 0.1;

/**
 * @param {Scene} scene
 * @param {Node[]} nodes The nodes that take part, in the order of the job's masses. With pockets, all nodes do.
 * @returns {Job}
 */
export function jobFor(scene, nodes) {
  return scene.view.hasPockets ? pockets(scene) : network(scene, nodes);
}

/**
 * @param {Scene} scene
 * @param {Node[]} nodes
 * @returns {Job}
 */
function network(scene, nodes) {
  const places = new Int32Array(scene.nodes.length).fill(-1);
  nodes.forEach((node, at) => {
    places[node.index] = at;
  });
  /** @type {Spring[]} */
  const springs = [];
  /** @type {(a: Node, b: Node, strength: number) => void} */
  const tie = (a, b, strength) => {
    const [source, target] = [places[a.index], places[b.index]];
    if (source !== target && source >= 0 && target >= 0) springs.push({ source, target, strength });
  };
  for (const { source, target, kind } of scene.edges) {
    // A node that is linked to nothing is still held by its edges of time order.
    const weight = scene.kindWeights[kind] || (source.importance && target.importance ? 0 : 0.1);
    const share = weight / Math.max(Math.min(source.importance, target.importance), 0.45);
    if (weight) tie(source, target, Math.min(share, 1) * 0.75);
  }
  for (const { members } of scene.hulls) {
    const some = members.slice(0, 12);
    for (const a of members) {
      for (const b of some) tie(a, b, 0.5 / some.length);
    }
  }
  // Strong gravity packs a small graph evenly, but presses the communities of a large one into each other.
  const gravity = GRAVITY * Math.max(0.3, Math.min(1, Math.sqrt(500 / nodes.length)));
  const masses = nodes.map(({ x, y, radius, importance }) => {
    return { x, y, radius, homeX: 0, homeY: 0, pull: gravity * (importance > 1.5 ? 0.85 : 1.15), isFixed: false };
  });
  return { masses, springs, charge: CHARGE, heat: 0.7, ticks: nodes.length > 3000 ? 130 : 260 };
}

/**
 * Each pocket is a sunflower with its busiest files in the middle, and the busiest pocket is in the middle of all.
 * @param {Scene} scene
 * @returns {Job}
 */
function pockets(scene) {
  const discs = scene.groups
    .map((_, group) =>
      disc(
        scene.byImportance.filter((node) => node.group === group),
        scene.nodes.length,
      ),
    )
    .filter(({ seats }) => seats.size)
    .sort((a, b) => b.busyness - a.busyness);
  const placed = widened(packSiblings(discs));
  const discOf = new Map(placed.flatMap((disc) => [...disc.seats.keys()].map((node) => [node, disc])));
  const masses = scene.nodes.map((node) => {
    const { seats, x, y } = discOf.get(node) ?? placed[0];
    const seat = seats.get(node) ?? { x: 0, y: 0 };
    const [homeX, homeY] = [x + seat.x, y + seat.y];
    return { x: homeX, y: homeY, radius: node.radius, homeX, homeY, pull: 0.3, isFixed: false };
  });
  const shared = scene.nodes.map((node) =>
    node.edges.reduce((sum, edge) => sum + scene.evidence[edge.index][0].length, 0),
  );
  const springs = scene.edges.flatMap(({ index, source, target }) => {
    const weight = scene.evidence[index][0].length;
    const strength = (0.03 * weight) / Math.max(shared[source.index], shared[target.index]);
    return weight > 1 ? [{ source: source.index, target: target.index, strength }] : [];
  });
  return { masses, springs, charge: 0, heat: 0.6, ticks: 60 };
}

/**
 * Rotate the discs so that their long side lies across the screen, and spread them a little along it.
 * @template {{x: number, y: number, r: number}} T
 * @param {T[]} discs
 */
function widened(discs) {
  const moment = (/** @type {(disc: T) => number} */ of) => discs.reduce((sum, disc) => sum + of(disc) * disc.r, 0);
  const angle =
    Math.atan2(
      moment(({ x, y }) => 2 * x * y),
      moment(({ x, y }) => x * x - y * y),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return discs.map((disc) => ({
    ...disc,
    x: (discs.length > 8 ? 1.15 : 1.3) * (disc.x * cos + disc.y * sin),
    y: disc.y * cos - disc.x * sin,
  }));
}

/**
 * @param {Node[]} nodes Busiest first.
 * @param {number} allNodes The larger the map, the more of it a small pocket's name takes up.
 */
function disc(nodes, allNodes) {
  let area = 0;
  const seats = new Map(
    nodes.map((node, n) => {
      // A file that was used needs room for its label.
      const own = (node.importance ? 44 + 2.4 * node.radius : 17) ** 2;
      area += own;
      return [node, sunflower(n, Math.sqrt((area - own / 2) / Math.max(n, 1)))];
    }),
  );
  return {
    seats,
    r: Math.max(0.56 * Math.sqrt(area) + 34, 4.6 * Math.sqrt(allNodes)),
    busyness: nodes[0]?.importance ?? 0,
  };
}

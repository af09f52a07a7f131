// Places each new node in a graph that is already laid out, at the free point nearest to its neighbours.
// No simulation runs, so the place is final at once, however quickly the next change comes.

import { otherEnd } from "../scene.js";
import { sunflower } from "./communities.js";

/** @import { Node } from "../scene.js" */
/** @import { Point } from "./orbit.js" */

/** The space wanted between the edges of two nodes. */
const GAP = 8;
const SPACING = 16;
/** In a crowd, the roomiest of this many places is taken. */
const MOST_TRIES = 300;
/** Wider than two of the largest nodes and the gap, so that only the cells around a point can matter to it. */
const CELL = 64;

/**
 * @param {Node[]} nodes All nodes of the graph. Each node with no position gets one.
 */
export function placeNewNodes(nodes) {
  const grid = new Grid(nodes.filter(isPlaced));
  const waiting = new Set(nodes.filter((node) => !isPlaced(node)));
  // Nodes with a placed neighbour go first, and their own neighbours follow.
  const queue = new Set([...waiting].filter((node) => neighboursOf(node).some(isPlaced)));
  for (const loose of waiting) {
    if (!queue.size && !isPlaced(loose)) queue.add(loose);
    for (const node of queue) {
      const placed = neighboursOf(node).filter(isPlaced);
      Object.assign(node, grid.freePlaceNear(placed.length ? middleOf(placed) : grid.outskirts(), node.radius));
      grid.add(node);
      queue.delete(node);
      for (const other of neighboursOf(node)) if (!isPlaced(other)) queue.add(other);
    }
  }
}

/** @param {Node} node */
function isPlaced(node) {
  return Number.isFinite(node.x);
}

/** @param {Node} node */
function neighboursOf(node) {
  return node.edges.map((edge) => otherEnd(edge, node));
}

/** @param {Point[]} points */
function middleOf(points) {
  const mean = (/** @type {"x" | "y"} */ axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length;
  return { x: mean("x"), y: mean("y") };
}

class Grid {
  /** @param {Node[]} nodes */
  constructor(nodes) {
    /** @type {Map<number, Node[]>} */
    this.cells = new Map();
    /** @type {Node[]} */
    this.nodes = [];
    for (const node of nodes) this.add(node);
  }

  /** @param {Node} node */
  add(node) {
    const key = cellOf(node.x, node.y);
    const cell = this.cells.get(key);
    if (cell) cell.push(node);
    else this.cells.set(key, [node]);
    this.nodes.push(node);
  }

  /** Return where a node with no neighbour starts looking: by one of the least connected nodes, at the rim. */
  outskirts() {
    const start = (this.nodes.length * 7919) % Math.max(1, this.nodes.length - 1);
    const some = this.nodes.slice(Math.max(0, start - 20), start + 20);
    return some.reduce((best, node) => (node.importance < best.importance ? node : best), some[0]) ?? { x: 0, y: 0 };
  }

  /**
   * @param {Point} centre
   * @param {number} radius
   */
  freePlaceNear(centre, radius) {
    let [best, most] = [{ x: centre.x, y: centre.y }, -Infinity];
    for (let n = 0; n < MOST_TRIES && most < GAP; n++) {
      const offset = sunflower(n, SPACING);
      const point = { x: centre.x + offset.x, y: centre.y + offset.y };
      const room = this.roomAt(point) - radius;
      if (room > most) [best, most] = [point, room];
    }
    return best;
  }

  /**
   * Return the distance from a point to the edge of the nearest node.
   * @param {Point} point
   */
  roomAt({ x, y }) {
    let room = CELL;
    for (let across = -CELL; across <= CELL; across += CELL) {
      for (let down = -CELL; down <= CELL; down += CELL) {
        for (const node of this.cells.get(cellOf(x + across, y + down)) ?? []) {
          room = Math.min(room, Math.sqrt((node.x - x) ** 2 + (node.y - y) ** 2) - node.radius);
        }
      }
    }
    return room;
  }
}

/** @type {(x: number, y: number) => number} */
const cellOf = (x, y) => Math.floor(x / CELL) * 0x8000 + Math.floor(y / CELL);

// Keeps the nodes' positions. A placed node keeps its position through every refresh and every step of history.

import { easeCubicInOut, timer } from "../d3.js";
import { otherEnd } from "../scene.js";
import { jobFor } from "./jobs.js";
import { pack } from "./parcel.js";
import { placeNewNodes } from "./placement.js";
import { placeRegions } from "./regions.js";
import { placeOnTimeline } from "./timeline.js";

/** @import { Scene, Node } from "../scene.js" */
/** @import { Positions } from "../host.js" */
/** @import { Place, Point } from "./orbit.js" */
/** @import { Job } from "./simulation.js" */
/** @import { Report } from "./worker.js" */

const GLIDE_MS = 520;
const REST_MS = 400;
const MOST_DRAGGED_ALONG = 60;

export class Arranger {
  /**
   * @param {URL | string} source The address of the worker's script.
   * @param {() => number} aspect The width of the view over its height.
   * @param {(isFirstLayout: boolean) => void} onMove
   * @param {() => void} onRest
   */
  constructor(source, aspect, onMove, onRest) {
    this.source = source;
    this.aspect = aspect;
    this.onMove = onMove;
    this.onRest = onRest;
    /** @type {Worker | null} */
    this.worker = null;
    this.number = 0;
    /** @type {Node[]} The nodes of the job in hand. */
    this.moving = [];
    /** @type {Node[]} The nodes to fit in among the moving ones, once those have settled. */
    this.waiting = [];
    this.isFirstLayout = false;
    this.isHolding = false;
    /** @type {Point[] | null} Where the nodes belong, while they are somewhere else. */
    this.homes = null;
    /** @type {import("d3").Timer | null} */
    this.glide = null;
    this.resting = 0;
  }

  get isBusy() {
    return this.moving.length > 0 || this.glide !== null;
  }

  /**
   * Stop all movement, with each node where it belongs. A first layout that is cut short goes on at the next `arrange`.
   * @param {Node[]} nodes
   */
  freeze(nodes) {
    const { isFirstLayout } = this;
    this.homes?.forEach((home, index) => {
      Object.assign(nodes[index], home, { room: Infinity });
    });
    this.halt();
    [this.homes, this.isFirstLayout] = [null, isFirstLayout];
  }

  /**
   * @param {Scene} scene
   * @param {Positions | null} known Null if the nodes that have a position are to keep it.
   */
  arrange(scene, known) {
    const wasUnfinished = this.isFirstLayout;
    this.halt();
    this.homes = null;
    if (scene.arrangement === "timeline") return placeOnTimeline(scene);
    for (const node of known ? scene.nodes : []) {
      const place = known?.[placeKey(scene, node)];
      node.x = place?.[0] ?? NaN;
      node.y = place?.[1] ?? NaN;
    }
    if (scene.view.hasRegions) {
      placeRegions(scene, this.aspect());
      return this.restSoon();
    }
    const fresh = scene.nodes.filter((node) => Number.isNaN(node.x));
    if (!fresh.length && !wasUnfinished) return;
    const leading = scene.nodes.filter((node) => !scene.isAside(node));
    const startsOver = leading.filter((node) => Number.isNaN(node.x)).length * 2 > leading.length;
    const { hasPockets } = scene.view;
    this.isFirstLayout = startsOver || wasUnfinished;
    if (!hasPockets && !startsOver) placeNewNodes(scene.nodes);
    if (!hasPockets && !this.isFirstLayout) return this.restSoon();
    const job = jobFor(scene, leading);
    if (hasPockets) {
      // A file or two fit in among the others. For more, as after Promote, the pockets make room.
      for (const node of fresh) ({ x: node.x, y: node.y } = job.masses[node.index]);
      if (!this.isFirstLayout && fresh.length <= 2) fix(job, scene.nodes, new Set(fresh));
    }
    this.start(leading, job, startsOver && !hasPockets, leading.length > 1000 ? 300 : 900);
    this.waiting = scene.nodes.filter((node) => scene.isAside(node));
  }

  /** Report the layout's rest after a delay: saving a large graph's positions would hold up its next frame. */
  restSoon() {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      this.resting = 0;
      if (!this.isBusy) this.onRest();
    }, REST_MS);
  }

  /**
   * @param {Scene} scene
   * @returns {Positions}
   */
  positions(scene) {
    const placed = scene.nodes.filter((node) => Number.isFinite(node.x) && !node.region);
    return Object.fromEntries(
      placed.map((node) => {
        const { x, y } = this.homes?.[node.index] ?? node;
        return [placeKey(scene, node), [Math.round(x * 10) / 10, Math.round(y * 10) / 10]];
      }),
    );
  }

  /**
   * Start a drag. The node's neighbours follow a little, and each is tied to where it was.
   * @param {Node} node
   */
  grab(node) {
    const along = [...new Set(node.edges.map((edge) => otherEnd(edge, node)))].filter((other) => other !== node);
    const nodes = [node, ...along.slice(0, MOST_DRAGGED_ALONG)];
    const masses = nodes.map(({ x, y, radius }, at) => ({
      x,
      y,
      radius,
      homeX: x,
      homeY: y,
      pull: at ? 0.25 : 0,
      isFixed: false,
    }));
    const springs = nodes.slice(1).map((_, at) => ({ source: 0, target: at + 1, strength: 0.03 }));
    this.start(nodes, { masses, springs, charge: 0, heat: 0.15, ticks: 45 }, false, 0);
  }

  /** @param {Point | null} point Null lets go. */
  hold(point) {
    this.isHolding = point !== null;
    this.worker?.postMessage({ held: 0, x: point?.x ?? null, y: point?.y ?? null });
  }

  /**
   * Return the nodes' home positions, even while a reorbit or a fan has moved them away.
   * @param {Node[]} nodes
   */
  places(nodes) {
    return this.homes ?? nodes.map(({ x, y }) => ({ x, y }));
  }

  /**
   * Move every node to its place in `wanted`, or with null back to its home position.
   * @param {Node[]} nodes
   * @param {Place[] | null} wanted
   * @param {boolean} atOnce
   */
  visit(nodes, wanted, atOnce) {
    if (!wanted && !this.homes) return;
    this.halt();
    const starts = nodes.map(({ x, y }) => ({ x, y }));
    this.homes ??= starts;
    /** @type {Place[]} */
    const places = wanted ?? this.homes;
    for (const node of nodes) node.room = places[node.index].room ?? Infinity;
    /** @param {number} elapsed */
    const advance = (elapsed) => {
      const share = easeCubicInOut(Math.min(1, elapsed / GLIDE_MS));
      nodes.forEach((node, index) => {
        node.x = starts[index].x + (places[index].x - starts[index].x) * share;
        node.y = starts[index].y + (places[index].y - starts[index].y) * share;
      });
      if (share === 1) {
        this.halt();
        if (!wanted) this.homes = null;
      }
      this.onMove(false);
    };
    if (atOnce) advance(GLIDE_MS);
    else this.glide = timer(advance);
  }

  halt() {
    this.glide?.stop();
    this.glide = null;
    this.moving = [];
    this.waiting = [];
    this.isFirstLayout = false;
    this.number++;
  }

  /** Starts the worker if need be. That takes a fifth of a second, which is best spent before a scene comes. */
  readyWorker() {
    if (!this.worker) {
      this.worker = new Worker(this.source, { type: "module" });
      this.worker.addEventListener("message", ({ data }) => this.receive(data));
      this.worker.addEventListener("error", ({ message }) => console.error(`The layout failed: ${message}`));
    }
    return this.worker;
  }

  /**
   * @param {Node[]} nodes
   * @param {Job} job
   * @param {boolean} isFresh
   * @param {number} interval
   */
  start(nodes, job, isFresh, interval) {
    this.moving = nodes;
    this.readyWorker().postMessage({ number: ++this.number, job: pack(job), isFresh, interval });
  }

  /** @param {Report} report */
  receive({ number, positions, isSettled }) {
    if (number !== this.number) return;
    this.moving.forEach((node, index) => {
      [node.x, node.y] = [positions[2 * index], positions[2 * index + 1]];
    });
    const { isFirstLayout } = this;
    // A node that is held still lets the layout cool, and wakes it when it moves again.
    if (isSettled && !this.isHolding) {
      for (const node of this.waiting) node.x = node.y = NaN;
      if (this.waiting.length) placeNewNodes([...this.moving, ...this.waiting]);
      this.halt();
      // The worker is ended, or its heap would stay as large as the graph made it.
      this.worker?.terminate();
      this.worker = null;
    }
    this.onMove(isFirstLayout);
    if (!this.isBusy) this.onRest();
  }
}

/**
 * Return the key of a node's stored position. It is a hash, since an id can be text that the user later erases.
 * @param {Scene} scene
 * @param {Node} node
 */
function placeKey(scene, node) {
  const place = scene.view.placeOf(scene, node);
  let [low, high] = [0x811c9dc5, 0x9e3779b9];
  for (let at = 0; at < place.length; at++) {
    low = Math.imul(low ^ place.charCodeAt(at), 0x01000193);
    high = Math.imul(high ^ place.charCodeAt(at), 0x5bd1e995) ^ (high >>> 15);
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 12).toString(36)}`;
}

/**
 * @param {Job} job
 * @param {Node[]} nodes
 * @param {Set<Node>} free
 */
function fix(job, nodes, free) {
  for (const node of nodes) Object.assign(job.masses[node.index], { x: node.x, y: node.y, isFixed: !free.has(node) });
}

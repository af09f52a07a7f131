// Lays out the view by subject. Related regions lie near each other, and each holds its nodes in order of age.

import { forceCollide, forceLink, forceSimulation, forceX, forceY } from "../d3.js";
import { isEmptyRest, otherEnd } from "../scene.js";
import { sunflower } from "./communities.js";

/** @import { Scene, Node } from "../scene.js" */
/** @typedef {{node: Node, x: number, y: number, r: number, isNew: boolean}} Body */

const SMALLEST = 46;
const GROWTH = 62;
const GAP = 5;
/** A person or a tool needs room for its name. */
const NAMED_NODE = 30;
/** Nodes keep to this share of their region's radius. */
const FILLED = 0.84;
/** Seats are added by this factor at a time, so that one more note moves no other. */
const SEAT_STEP = 1.3;
const WIDEST_SPACING = 44;

/**
 * Regions that have a position keep it, unless they must make room.
 * @param {Scene} scene
 * @param {number} aspect The width of the view over its height.
 */
export function placeRegions(scene, aspect) {
  const free = scene.nodes.filter((node) => !node.region && !isEmptyRest(node));
  const most = Math.max(8, ...free.map((node) => (node.holds?.weight ? seatsFor(node.holds.present) : 0)));
  /** @type {Body[]} */
  const bodies = free.map((node) => {
    if (node.holds) node.radius = radiusOf(node.holds.weight, seatsFor(node.holds.present) / most);
    return { node, x: node.x, y: node.y, r: node.holds ? node.radius : NAMED_NODE, isNew: Number.isNaN(node.x) };
  });
  const leading = bodies.filter(({ node }) => !scene.isAside(node));
  if (leading.filter((body) => body.isNew).length * 2 > leading.length) gather(leading, aspect);
  else makeRoom(leading);
  const right = Math.max(...leading.map(({ x, r }) => x + r));
  for (const body of bodies) {
    Object.assign(body.node, leading.includes(body) ? { x: body.x, y: body.y } : { x: right + body.r + GAP, y: 0 });
    if (body.node.holds) seat(body.node, body.node.holds.nodes);
  }
}

/** @param {number} count */
function seatsFor(count) {
  return SEAT_STEP ** Math.ceil(Math.log(Math.max(1, count)) / Math.log(SEAT_STEP));
}

/**
 * Return a region's radius. Weight counts for more than notes: a heap of reports is not what a vault is about.
 * @param {number} weight
 * @param {number} share Of the notes of the fullest region.
 */
function radiusOf(weight, share) {
  return Math.round((SMALLEST + GROWTH * (0.68 * weight ** 0.7 + 0.32 * Math.sqrt(Math.min(1, share)))) / 4) * 4;
}

/**
 * Make a first layout, with heavy regions in the middle and regions that have no subject at the rim.
 * @param {Body[]} bodies
 * @param {number} aspect
 */
function gather(bodies, aspect) {
  const pull = (/** @type {Body} */ { node }) => (node.holds ? (node.holds.weight ? 1 + node.holds.weight : 0.6) : 1);
  bodies
    .toSorted((a, b) => pull(b) - pull(a))
    .forEach((body, n) => {
      const { x, y } = sunflower(n, 150);
      Object.assign(body, { x: x * Math.sqrt(aspect), y: y / Math.sqrt(aspect) });
    });
  const byNode = new Map(bodies.map((body) => [body.node, body]));
  const ties = bodies.flatMap((source) =>
    source.node.edges.flatMap((edge) => {
      const target = edge.source === source.node && byNode.get(edge.target);
      return target ? [{ source, target }] : [];
    }),
  );
  const stretch = Math.max(0.6, Math.min(2.2, aspect)) ** 1.3;
  const simulation = forceSimulation(bodies)
    .stop()
    .force(
      "link",
      forceLink(ties)
        .distance(({ source, target }) => source.r + target.r)
        .strength(0.25),
    )
    .force(
      "x",
      forceX(0).strength((body) => (0.05 * pull(/** @type {Body} */ (body))) / stretch),
    )
    .force(
      "y",
      forceY(0).strength((body) => 0.05 * pull(/** @type {Body} */ (body)) * stretch),
    )
    .force("collide", collision(0.15));
  // While collisions are soft, related regions can pass others to reach each other.
  simulation.tick(70);
  simulation.force("link", null).force("collide", collision(1)).alpha(0.8).tick(260);
  makeRoom(bodies.map((body) => Object.assign(body, { isNew: false })));
}

/** @param {Body[]} bodies */
function makeRoom(bodies) {
  for (const body of bodies.filter(({ isNew }) => isNew)) {
    const placed = bodies.filter(({ x }) => Number.isFinite(x));
    const relative = body.node.edges.map((edge) => otherEnd(edge, body.node)).find(({ x }) => Number.isFinite(x));
    Object.assign(body, freePlace(body, relative ?? { x: 0, y: 0 }, placed));
  }
  const overlaps = () => bodies.some((a) => bodies.some((b) => a !== b && clearance(a, b) < 0));
  const simulation = forceSimulation(bodies).stop().alphaDecay(0).force("collide", collision(0.6));
  for (let tick = 0; tick < 100 && overlaps(); tick++) simulation.tick();
}

/**
 * @param {Body} body
 * @param {{x: number, y: number}} near
 * @param {Body[]} others
 */
function freePlace({ r }, near, others) {
  for (let n = 0; ; n++) {
    const offset = sunflower(n, 20);
    const place = { x: near.x + offset.x, y: near.y + offset.y };
    if (others.every((other) => clearance({ ...place, r }, other) > GAP)) return place;
  }
}

/** @type {(a: {x: number, y: number, r: number}, b: Body) => number} */
const clearance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) - a.r - b.r;

/** @param {number} strength */
function collision(strength) {
  return forceCollide((/** @type {Body} */ body) => body.r + GAP)
    .strength(strength)
    .iterations(3);
}

/**
 * Place a region's nodes with the oldest in the middle, so that the region grows outwards over time.
 * @param {Node} region
 * @param {Node[]} nodes Oldest first.
 */
function seat(region, nodes) {
  const seats = seatsFor(nodes.length);
  const spacing = Math.min(WIDEST_SPACING, (FILLED * region.radius) / (0.56 * Math.sqrt(seats + 1)));
  nodes.forEach((node, n) => {
    const { x, y } = sunflower(nodes.length > 1 ? n + 0.6 : 0, spacing);
    node.x = region.x + x;
    node.y = region.y + y;
    node.room = spacing;
  });
}

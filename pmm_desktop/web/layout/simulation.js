// Sets up the force simulation. It needs no page and no timer: the caller steps it.

import { forceCollide, forceLink, forceSimulation, forceX, forceY } from "../d3.js";
import { repulsion } from "./repulsion.js";

/**
 * A body is drawn towards (`homeX`, `homeY`) with strength `pull`.
 * @typedef {{x: number, y: number, radius: number, homeX: number, homeY: number, pull: number, isFixed: boolean}} Mass
 * @typedef {Mass & {vx: number, vy: number, fx?: number | null, fy?: number | null}} Body
 * @typedef {{source: number, target: number, strength: number}} Spring
 * @typedef {{masses: Mass[], springs: Spring[], charge: number, heat: number, ticks: number, mayOverlap?: boolean}} Job
 */

const SLACK = 26;
/** Beyond this many bodies, overlaps can't be seen until one zooms, and avoiding them costs more than all else. */
const MOST_COLLIDING = 3000;

/** @param {Job} job */
export function simulate({ masses, springs, charge, heat, ticks, mayOverlap }) {
  /** @type {Body[]} */
  const bodies = masses.map((mass) => ({
    ...mass,
    vx: 0,
    vy: 0,
    fx: mass.isFixed ? mass.x : null,
    fy: mass.isFixed ? mass.y : null,
  }));
  const links = springs
    .filter(({ source, target }) => !masses[source].isFixed || !masses[target].isFixed)
    .map(({ source, target, strength }) => ({ source: bodies[source], target: bodies[target], strength }));
  const wideness = charge ? 1.75 : 1;
  const simulation = forceSimulation(bodies)
    .stop()
    .alpha(heat)
    .alphaMin(0.005)
    .alphaDecay(1 - (0.005 / heat) ** (1 / ticks))
    .force(
      "link",
      forceLink(links)
        .strength((link) => link.strength)
        .distance((l) => SLACK + l.source.radius + l.target.radius),
    )
    .force(
      "x",
      forceX((/** @type {Body} */ body) => body.homeX).strength((body) => body.pull),
    )
    .force(
      "y",
      forceY((/** @type {Body} */ body) => body.homeY).strength((body) => body.pull * wideness),
    );
  if (charge) simulation.force("charge", repulsion(bodies, charge));
  if (!mayOverlap && bodies.length <= MOST_COLLIDING)
    simulation.force(
      "collide",
      forceCollide((/** @type {Body} */ body) => body.radius + 3),
    );
  return simulation;
}

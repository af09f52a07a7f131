// Whether a line of the attention map is heating up or fading, as of one session.

import { countUpTo, DAY_MS } from "./scene.js";

/** @import { Scene, Edge } from "./scene.js" */

export const RECENT_DAYS = 30;

/** @typedef {{lifetime: number, recent: number, trend: "heating" | "steady" | "fading"}} Momentum */

/**
 * A line heats up when it has a clearly larger share of the recent sessions than of all of them.
 * @param {Scene} scene
 * @param {number} step
 * @returns {(edge: Edge) => Momentum}
 */
export function momentumAt(scene, step) {
  const start = Date.parse(scene.steps[step].date) - RECENT_DAYS * DAY_MS;
  const first = scene.steps.findIndex(({ date }) => Date.parse(date) > start);
  const usual = (step + 1 - first) / (step + 1);
  return (edge) => {
    const [sessions] = scene.evidence[edge.index];
    const lifetime = countUpTo(sessions, step);
    const recent = lifetime - countUpTo(sessions, first - 1);
    const pace = recent / lifetime / usual;
    return { lifetime, recent, trend: pace < 0.5 ? "fading" : pace > 1.4 && recent > 1 ? "heating" : "steady" };
  };
}

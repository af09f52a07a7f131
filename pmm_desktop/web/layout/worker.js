// Runs one layout at a time, off the page's thread. A new job replaces the one in hand.

import { scatter } from "./communities.js";
import { unpack } from "./parcel.js";
import { simulate } from "./simulation.js";

/** @typedef {{number: number, job: import("./parcel.js").Parcel, isFresh: boolean, interval: number}} Start */
/** @typedef {{held: number, x: number | null, y: number | null}} Hold A null position lets go. */
/** @typedef {{number: number, positions: Float32Array, isSettled: boolean}} Report */

/** @type {ReturnType<typeof simulate>} */
let simulation;
/** @type {Start} */
let current;
let timer = 0;

addEventListener("message", (/** @type {MessageEvent<Start | Hold>} */ { data }) => {
  if ("job" in data) {
    current = data;
    const job = unpack(data.job);
    if (data.isFresh) {
      // A first guess is worth showing at once if the rest will take long.
      const show = () => job.masses.length > 1000 && report(job.masses, false);
      scatter(job, show);
      show();
    }
    simulation = simulate(job);
  } else {
    const body = simulation.nodes()[data.held];
    // It moves at once, because a quick drag can end before this worker has started and ticked.
    Object.assign(body, { fx: data.x, fy: data.y, x: data.x ?? body.x, y: data.y ?? body.y });
    simulation.alpha(Math.max(simulation.alpha(), 0.15));
  }
  clearTimeout(timer);
  timer = setTimeout(run);
});

/** Step the simulation. With an interval, tick for that long between reports. With none, tick once a frame. */
function run() {
  const until = performance.now() + current.interval;
  do simulation.tick();
  while (performance.now() < until && simulation.alpha() > simulation.alphaMin());
  const isSettled = simulation.alpha() <= simulation.alphaMin();
  report(simulation.nodes(), isSettled);
  if (!isSettled) timer = setTimeout(run, current.interval ? 0 : 14);
}

/**
 * @param {{x: number, y: number}[]} bodies
 * @param {boolean} isSettled
 */
function report(bodies, isSettled) {
  const positions = new Float32Array(bodies.length * 2);
  bodies.forEach(({ x, y }, index) => {
    positions[2 * index] = x;
    positions[2 * index + 1] = y;
  });
  postMessage({ number: current.number, positions, isSettled });
}

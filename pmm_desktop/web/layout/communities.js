// A first layout that is already roughly right, so that the real one needs few ticks:
// find communities, lay those out, and put each node near the middle of its own.

import { simulate } from "./simulation.js";

/** @import { Job, Spring } from "./simulation.js" */

export const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));
const ROUNDS = 6;
const LARGEST = 60;

/**
 * Return the nth point of a sunflower spiral whose points are about `spacing` apart.
 * @param {number} n
 * @param {number} spacing
 */
export function sunflower(n, spacing) {
  const distance = 0.56 * spacing * Math.sqrt(n);
  return { x: distance * Math.cos(n * GOLDEN_ANGLE), y: distance * Math.sin(n * GOLDEN_ANGLE) };
}

/**
 * Gives every mass of the job a position.
 * @param {Job} job
 * @param {() => void} [onGuess] Called early, once the masses of a large graph have rough positions.
 */
export function scatter({ masses, springs, charge }, onGuess) {
  const labels = communities(masses.length, springs);
  const count = labels.reduce((most, label) => Math.max(most, label + 1), 0);
  const crowding = masses.length / count;
  const coarse = Array.from({ length: count }, (_, n) => ({
    ...masses[0],
    ...sunflower(n, 50),
    radius: 1,
    pull: masses[0].pull,
  }));
  const joined = between(springs, labels, count);
  const job = { masses: coarse, springs: joined, charge, heat: 1, ticks: count > 1000 ? 60 : 150, mayOverlap: true };
  /** @param {{x: number, y: number}[]} centres */
  const gatherAt = (centres) => {
    const filled = new Uint32Array(count);
    masses.forEach((mass, index) => {
      const centre = centres[labels[index]];
      const offset = sunflower(filled[labels[index]]++, 24);
      mass.x = centre.x * Math.sqrt(crowding) + offset.x;
      mass.y = centre.y * Math.sqrt(crowding) + offset.y;
    });
  };
  if (count > 200 && crowding > 1.5) {
    scatter(job);
    gatherAt(coarse);
    onGuess?.();
  }
  gatherAt(simulate(job).tick(job.ticks).nodes());
}

/**
 * Find communities by label propagation, with a cap on size so that a hub doesn't swallow everything.
 * @param {number} count
 * @param {Spring[]} springs
 * @returns {number[]} Each node's community, numbered from 0 with no gaps.
 */
function communities(count, springs) {
  const labels = Array.from({ length: count }, (_, index) => index);
  const sizes = labels.map(() => 1);
  const attached = labels.map(() => /** @type {Spring[]} */ ([]));
  for (const spring of springs) {
    attached[spring.source].push(spring);
    attached[spring.target].push(spring);
  }
  const votes = new Float64Array(count);
  for (let round = 0; round < ROUNDS; round++) {
    attached.forEach((own, index) => {
      const candidates = own.map(({ source, target }) => labels[source === index ? target : source]);
      let best = labels[index];
      candidates.forEach((label, at) => {
        votes[label] += own[at].strength;
      });
      for (const label of candidates) if (votes[label] > votes[best] && sizes[label] < LARGEST) best = label;
      for (const label of candidates) votes[label] = 0;
      sizes[labels[index]]--;
      sizes[best]++;
      labels[index] = best;
    });
  }
  const numbers = new Map([...new Set(labels)].map((label, number) => [label, number]));
  return labels.map((label) => numbers.get(label) ?? 0);
}

/**
 * @param {Spring[]} springs
 * @param {number[]} labels
 * @param {number} count
 * @returns {Spring[]}
 */
function between(springs, labels, count) {
  /** @type {Map<number, Spring>} */
  const joined = new Map();
  const totals = new Float64Array(count);
  for (const spring of springs) {
    const [source, target] = [labels[spring.source], labels[spring.target]];
    if (source === target) continue;
    const key = Math.min(source, target) * count + Math.max(source, target);
    joined.set(key, { source, target, strength: (joined.get(key)?.strength ?? 0) + spring.strength });
    totals[source] += spring.strength;
    totals[target] += spring.strength;
  }
  return [...joined.values()]
    .map((spring) => ({
      ...spring,
      strength: spring.strength / Math.min(totals[spring.source], totals[spring.target]),
    }))
    .filter((spring) => spring.strength > 0.02);
}

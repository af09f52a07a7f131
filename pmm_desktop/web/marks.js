// Works out what a range of steps did: which files only moved, and how much changed where.

import { countUpTo } from "./scene.js";

/** @import { Scene, Node } from "./scene.js" */

/** The groups of nodes that stand for an entry. A note that declares such a type is in them too. */
const RECORDS = new Set(["process", "decision", "lesson", "instruction", "event"]);

/**
 * For each file that the steps renamed, its node before the first of them and after the last.
 * @param {Scene} scene
 * @param {number} first
 * @param {number} last
 * @returns {{origins: Map<Node, Node>, left: Set<Node>}} `left` has every node that a file has left.
 */
export function movesIn(scene, first, last) {
  const [origins, left] = [new Map(), new Set()];
  for (const { renamed } of scene.steps.slice(first, last + 1)) {
    for (const [from, to] of renamed.map((paths) => paths.map((path) => scene.byId.get(path)))) {
      if (!from || !to) continue;
      origins.set(to, origins.get(from) ?? from);
      origins.delete(from);
      left.add(from).delete(to);
    }
  }
  return { origins, left };
}

/**
 * Whether a node stands for an entry whose file has no node to count its changes, as in PMM.
 * @param {Scene} scene
 * @param {Node} node Its `detail` is the file that it is in, and empty for a file.
 */
function isRecordWithoutFile(scene, { group, detail }) {
  return RECORDS.has(scene.groups[group].id) && detail !== "" && !scene.byId.has(detail);
}

/**
 * Return a shade from 0 to 1 for each changed node, or each region if there are any. The scale is logarithmic,
 * since one import would leave all else pale.
 * @param {Scene} scene
 * @param {Record<string, number>} amounts By file.
 * @param {[number, number]} steps The first and the last.
 * @param {Uint8Array} looks
 * @returns {{shades: Map<Node, number>, changes: Map<Node, number>}} With the amounts that they stand for.
 */
export function shadesOf(scene, amounts, [first, last], looks) {
  /** @type {Map<Node, number>} */
  const sums = new Map();
  for (const changed of scene.nodes) {
    const amount = isRecordWithoutFile(scene, changed)
      ? countUpTo(changed.presence, last) - countUpTo(changed.presence, first - 1)
      : Number(Object.hasOwn(amounts, changed.id) && amounts[changed.id]);
    const node = changed.region ? scene.byId.get(changed.region) : changed;
    if (amount && node && looks[node.index]) sums.set(node, (sums.get(node) ?? 0) + amount);
  }
  const most = [...sums.values()].reduce((a, b) => Math.max(a, b), 1);
  const shades = new Map([...sums].map(([node, sum]) => [node, Math.log1p(sum) / Math.log1p(most)]));
  return { shades, changes: sums };
}

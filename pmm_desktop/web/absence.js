// Explains why a node, or the whole graph, is not drawn, and which change of filters or step would show it.

import { countUpTo, holds } from "./scene.js";
import { day, quoted } from "./words.js";

/** @import { Scene, Node } from "./scene.js" */
/** @import { Filters, Visibility } from "./visibility.js" */

/**
 * @typedef {object} Remedy
 * @property {string} label
 * @property {Partial<Filters>} [filters]
 * @property {number | null} [step] Null is the present.
 */

/** @typedef {{text: string, remedy: Remedy | null}} Reason */

/**
 * @param {Scene} scene
 * @param {Node} node A node that is hidden by something other than the limit on hops.
 * @param {number} step
 * @param {Filters} filters
 * @returns {Reason}
 */
export function whyHidden(scene, node, step, filters) {
  const name = quoted(node.label);
  if (!holds(node.presence, step)) {
    const turns = countUpTo(node.presence, step);
    const [went, comes] = [node.presence[turns - 1], node.presence[turns]];
    if (scene.steps[comes])
      return {
        text: `${name} comes later, on ${day(scene.steps[comes].date)}.`,
        remedy: { label: "Go there", step: comes },
      };
    if (scene.steps[went])
      return {
        text: `${name} went on ${day(scene.steps[went].date)}.`,
        remedy: { label: "Go back to it", step: went - 1 },
      };
    return { text: `${name} is not there.`, remedy: null };
  }
  const owners = [node, scene.byId.get(node.region) ?? node];
  const group = owners.map((owner) => scene.groups[owner.group]).find(({ id }) => filters.hiddenGroups.includes(id));
  if (group) {
    const hiddenGroups = filters.hiddenGroups.filter((id) => id !== group.id);
    const remedy = { label: `Show ${group.label}`, filters: { hiddenGroups } };
    return { text: `${name} is in ${group.label}, which the legend hides.`, remedy };
  }
  if (scene.view.hasSessions)
    return { text: `${name} is untouched.`, remedy: { label: "Show untouched files", filters: { untouched: true } } };
  return {
    text: `${name} is outside the section ${quoted(filters.section)}.`,
    remedy: { label: "Show all sections", filters: { section: "" } },
  };
}

/**
 * Return why the graph is empty, or null if something is drawn.
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Filters} filters
 * @param {Node | undefined} focus
 * @returns {Reason | null}
 */
export function whyEmpty(scene, { step, totals, groupCounts }, filters, focus) {
  if (totals.nodes || totals.removed || !scene.nodes.length) return null;
  if (focus && filters.depth) return whyHidden(scene, focus, step, filters);
  if (groupCounts.some(Boolean)) {
    const everything = { hiddenGroups: [], hiddenKinds: [], section: "", untouched: true };
    return { text: "The legend hides all that there is.", remedy: { label: "Show everything", filters: everything } };
  }
  if (step < scene.lastStep)
    return {
      text: `There was nothing here on ${day(scene.steps[step].date)}.`,
      remedy: { label: "Go to now", step: null },
    };
  const lastGone = scene.nodes.reduce((last, { presence }) => Math.max(last, presence.at(-1) ?? 0), 0);
  return { text: "All that was here has gone.", remedy: { label: "Go back to it", step: Math.max(0, lastGone - 1) } };
}

// Chooses the nodes for the list. The canvas has room for only some names, and the keyboard can't point at them.

import { whyHidden } from "./absence.js";
import { coAccess } from "./emphasis.js";
import { ADDED, MOVED, neighbourhood, REMOVED, SHOWN } from "./visibility.js";
import { count, figure, quoted } from "./words.js";

/** @import { Reason } from "./absence.js" */
/** @import { Scene, Node } from "./scene.js" */
/** @import { Filters, Visibility } from "./visibility.js" */

/**
 * @typedef {object} Listing
 * @property {"matches" | "neighbours" | "changes" | "contents" | "records" | "subjects"} kind
 * @property {string} title
 * @property {Node[]} nodes
 * @property {Reason} [reason] Why some are missing.
 */

/**
 * @typedef {object} Search
 * @property {string} text
 * @property {Node[]} named
 * @property {boolean} isLatest The text has changed since the focus last did.
 */

/**
 * The first of these that applies: a search that is being typed, what a limit on hops leaves, an earlier search, the
 * timeline's records, the marked changes, what is in the focus's region, and the focus's neighbours.
 * @param {Scene} scene
 * @param {Visibility} visible
 * @param {Filters} filters
 * @param {Node | undefined} focus
 * @param {Search} search
 * @returns {Listing | null}
 */
export function listingOf(scene, visible, filters, focus, search) {
  const isNarrowed = focus && filters.depth > 0;
  if (search.text && (search.isLatest || !isNarrowed)) return matches(scene, visible, filters, search);
  if (isNarrowed) return neighbours(scene, visible, focus, filters.depth);
  if (scene.arrangement === "timeline") return scene.nodes.length ? records(scene, visible) : null;
  const marked = visible.marks && changes(scene, visible);
  if (marked && (marked.nodes.length || (visible.marksAll && !focus))) return marked;
  const region = focus && (focus.holds ? focus : scene.byId.get(focus.region));
  if (region) return contents(visible, region);
  return focus && visible.nodes[focus.index] ? neighbours(scene, visible, focus, 1) : null;
}

/**
 * List the subjects, heaviest first. Null where there are no regions.
 * @type {(scene: Scene, visible: Visibility) => Listing | null}
 */
export function subjectsOf(scene, visible) {
  if (!scene.view.hasRegions) return null;
  const nodes = scene.byImportance.filter(
    (node) => !node.region && node.holds?.weight !== 0 && visible.nodes[node.index],
  );
  return { kind: "subjects", title: count(nodes.length, "subject"), nodes };
}

/** @type {(scene: Scene, visible: Visibility, filters: Filters, search: Search) => Listing} */
function matches(scene, { step, unlimited }, filters, { text, named }) {
  const nodes = named.filter((node) => unlimited[node.index]);
  const hidden = named.filter((node) => !unlimited[node.index]);
  const shown = nodes.length ? count(nodes.length, "match", "matches") : "No match";
  if (hidden.length) {
    const title = nodes.length
      ? `${shown}, ${figure(hidden.length)} hidden`
      : count(hidden.length, "hidden match", "hidden matches");
    return { kind: "matches", title, nodes, reason: whyHidden(scene, hidden[0], step, filters) };
  }
  const reason = { text: `Nothing in this view has ${quoted(text)} in its name.`, remedy: null };
  return { kind: "matches", title: shown, nodes, ...(!nodes.length && { reason }) };
}

/** @type {(scene: Scene, visible: Visibility, focus: Node, depth: number) => Listing} */
function neighbours(scene, visible, focus, depth) {
  if (scene.view.hasSessions) {
    const nodes = [...coAccess(scene, visible, focus).keys()];
    return { kind: "neighbours", title: `${count(nodes.length, "file")} used with it`, nodes };
  }
  const reached = neighbourhood(focus, visible.edges, depth);
  const nodes = scene.byImportance.filter((node) => node !== focus && reached.has(node));
  const title = depth > 1 ? `${figure(nodes.length)} within ${depth} hops` : count(nodes.length, "neighbour");
  return { kind: "neighbours", title, nodes };
}

/**
 * List the changed nodes. Removals come first, because they are fewer and more serious.
 * @type {(scene: Scene, visible: Visibility) => Listing}
 */
function changes(scene, visible) {
  const marked = scene.byImportance.filter((node) => visible.nodes[node.index] >= ADDED);
  const nodes = [REMOVED, ADDED, MOVED].flatMap((look) => marked.filter((node) => visible.nodes[node.index] === look));
  return { kind: "changes", title: nodes.length ? count(nodes.length, "change") : "Nothing came or went", nodes };
}

/** @type {(visible: Visibility, region: Node) => Listing} */
function contents(visible, region) {
  const nodes = (region.holds?.nodes ?? []).filter((node) => visible.nodes[node.index]).reverse();
  return { kind: "contents", title: `${figure(nodes.length)} in ${quoted(region.label)}`, nodes };
}

/**
 * List the timeline's records: the marked ones, and then the rest from the newest.
 * @type {(scene: Scene, visible: Visibility) => Listing}
 */
function records(scene, visible) {
  const rest = scene.nodes
    .filter((node) => visible.nodes[node.index] === SHOWN)
    .reverse()
    .sort((a, b) => Number(a.date < b.date) - Number(a.date > b.date));
  const nodes = [...changes(scene, visible).nodes, ...rest];
  return { kind: "records", title: count(visible.totals.nodes, "record"), nodes };
}

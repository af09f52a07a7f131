// Describes a node or an edge in words, for the tooltip and the card.

import { momentumAt, RECENT_DAYS } from "../momentum.js";
import { growthOf } from "../regions.js";
import { countUpTo, holds, otherEnd } from "../scene.js";
import { ADDED, MOVED, neighbourhood, REMOVED } from "../visibility.js";
import { count, day, shortened } from "../words.js";
import { button, make, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Node, Edge } from "../scene.js" */
/** @import { Child } from "./dom.js" */

const TRENDS = { heating: "Heating up", steady: "Steady", fading: "Fading" };
const MOST_DATES = 6;
/** A name of more characters reads better as a paragraph than as a heading. */
const LONG_NAME = 110;

/**
 * Return a node's name, a line of facts about it, and then any details.
 * @param {Picture} picture
 * @param {Node} node
 * @returns {Child[]}
 */
export function aboutNode({ scene, visible, palette }, node) {
  const { label, shape, color } = scene.groups[node.group];
  const title = scene.view.titleOf(node);
  const heading = [
    make(title.length > LONG_NAME ? "h2.long" : "h2", title),
    make("p.quiet", swatch(shape, palette.ink(color)), ` ${label}`),
  ];
  if (scene.view.hasSessions) {
    const shared = new Set(
      node.edges.flatMap((edge) => scene.evidence[edge.index][0]).filter((step) => step <= visible.step),
    );
    const used = countUpTo(node.sessions, visible.step);
    return [
      ...heading,
      make("p", used ? `Used in ${count(used, "session")}, ${shared.size} of them with other files` : "Never used"),
    ];
  }
  if (scene.view.hasRegions && !node.region && (node.holds || node.sessions.length)) {
    const { notes, days } = growthOf(scene, visible, node);
    const facts = [node.holds && count(notes, "item"), days > 0 && count(days, "day")];
    heading[1].append(["", ...facts.filter(Boolean)].join(" · "));
    const related = node.edges.map((edge) => otherEnd(edge, node)).filter((other) => !other.region);
    return [
      ...heading,
      node.detail && make("p.quiet", `Also called ${node.detail}`),
      related.length > 0 && make("p", `Related: ${related.map((other) => other.label).join(", ")}`),
    ];
  }
  const since =
    (node.date && day(node.date)) || (scene.steps.length > 1 && `since ${day(scene.steps[node.presence[0]].date)}`);
  const source = node.detail || (node.id === node.label ? "" : node.id);
  const { size } = neighbourhood(node, visible.edges, 1);
  const facts = [size > 1 && count(size - 1, "neighbour"), since];
  heading[1].append(["", ...facts.filter(Boolean)].join(" · "));
  return [
    ...heading,
    source && make("p.quiet", source),
    ...scene.hulls
      .filter(({ members, presences }) => holds(presences[members.indexOf(node)] ?? [], visible.step))
      .map(({ name, theme }) => make("p", theme ? `${name}: ${theme}` : name)),
  ];
}

/**
 * Return what happened to a node in the marked steps, if anything did.
 * @param {Picture} picture
 * @param {Node} node
 * @returns {Child}
 */
export function aboutChange({ scene, visible }, node) {
  const look = visible.nodes[node.index];
  if (look === MOVED) return make("p.moved", `Moved here from ${visible.origins.get(node)?.id}`);
  if (look !== ADDED && look !== REMOVED) return null;
  const { date } = scene.steps[node.presence[countUpTo(node.presence, visible.step) - 1]];
  return look === ADDED ? make("p.added", `Added on ${day(date)}`) : make("p.removed", `Removed on ${day(date)}`);
}

/**
 * @param {Picture} picture
 * @param {Edge} edge
 * @returns {Child[]}
 */
export function aboutEdge({ scene, visible }, edge) {
  const { source, target } = edge;
  if (!scene.view.hasSessions) {
    return [
      make("p", make("b", shortened(source.label)), ` → ${edge.label} → `, make("b", shortened(target.label))),
      edge.section && make("p.quiet", edge.section),
    ];
  }
  const [sessions, journals, commits] = scene.evidence[edge.index].map((steps) =>
    steps.filter((step) => step <= visible.step),
  );
  const { recent, trend } = momentumAt(scene, visible.step)(edge);
  const dates = sessions.slice(-MOST_DATES).map((step) => day(scene.steps[step].date));
  const transcripts = sessions.length - new Set([...journals, ...commits]).size;
  const witnesses = [
    transcripts && `transcripts (${transcripts})`,
    journals.length && `journals (${journals.length})`,
    commits.length && `commits (${commits.length})`,
  ];
  return [
    make("h2", `${source.id} → ${target.id}`),
    make("p", `${scene.kinds[edge.kind].label} · ${count(sessions.length, "session")}`),
    make("p", `${TRENDS[trend]}: ${recent} in the ${RECENT_DAYS} days to ${day(scene.steps[visible.step].date)}`),
    make("p.quiet", `Seen in ${witnesses.filter(Boolean).join(" and ")}`),
    make("p.quiet", `${sessions.length > MOST_DATES ? "… " : ""}${dates.join(", ")}`),
  ];
}

/**
 * The journals behind a line of the attention map, newest first.
 * @param {Picture} picture
 * @param {Edge} edge
 * @param {((path: string) => void) | null} open If given, the journals are buttons. If not, they are only mentioned.
 * @returns {Child}
 */
export function aboutJournals({ scene, visible }, edge, open) {
  const sessions = scene.evidence[edge.index]?.[0].filter((step) => step <= visible.step) ?? [];
  const paths = sessions.reverse().flatMap((step) => scene.steps[step].journals);
  if (!paths.length) return null;
  if (!open) return make("p.quiet", "Click the line for its journals");
  const buttons = paths.map((path) => button("button", () => open(path), null, path.slice(path.lastIndexOf("/") + 1)));
  return make("div.actions", ...buttons);
}

// Words about a node or a line: the tooltip, the card of the focused node, and the notice of an empty view.

import { momentumAt, RECENT_DAYS } from "../momentum.js";
import { growthOf } from "../regions.js";
import { countUpTo, otherEnd } from "../scene.js";
import { ADDED, MOVED, REMOVED } from "../visibility.js";
import { button, byId, count, fill, make, segmented, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Node, Edge, Notice } from "../scene.js" */
/** @import { Child } from "./dom.js" */

const TRENDS = { heating: "Heating up", steady: "Steady", fading: "Fading" };
const MOST_DATES = 6;

/**
 * @param {Picture} picture
 * @param {Node} node
 * @returns {Child[]}
 */
export function aboutNode({ scene, visible, palette }, node) {
  const { label, shape, color } = scene.groups[node.group];
  const heading = [
    make("h2", scene.view.titleOf(node)),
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
    heading[1].append(` · ${facts.filter(Boolean).join(" · ")}`);
    const related = node.edges.map((edge) => otherEnd(edge, node)).filter((other) => !other.region);
    return [
      ...heading,
      node.detail && make("p.quiet", `Also called ${node.detail}`),
      related.length > 0 && make("p", `Related: ${related.map((other) => other.label).join(", ")}`),
    ];
  }
  const look = visible.nodes[node.index];
  const since = node.date || (scene.steps.length > 1 && `since ${scene.steps[node.presence[0]].date}`);
  const facts = [count(node.edges.filter((edge) => visible.edges[edge.index]).length, "connection"), since];
  heading[1].append(` · ${facts.filter(Boolean).join(" · ")}`);
  return [
    ...heading,
    make("p.quiet", node.detail || (node.id === node.label ? "" : node.id)),
    ...scene.hulls
      .filter((hull) => hull.members.includes(node))
      .map((hull) => make("p", `${hull.name}: ${hull.theme}`)),
    look === ADDED && make("p.added", "Added here"),
    look === MOVED && make("p.quiet", `Moved here from ${visible.origins.get(node)?.id}`),
    look === REMOVED && make("p.removed", "Removed here"),
  ];
}

/**
 * @param {Picture} picture
 * @param {Edge} edge
 * @param {((path: string) => void) | null} openJournal If given, the journals are listed as buttons.
 * @returns {Child[]}
 */
export function aboutEdge({ scene, visible }, edge, openJournal) {
  const { source, target } = edge;
  if (!scene.view.hasSessions) {
    return [
      make("p", make("b", source.label), ` → ${edge.label} → `, make("b", target.label)),
      make("p.quiet", edge.section),
    ];
  }
  const [sessions, journals, commits] = scene.evidence[edge.index].map((steps) =>
    steps.filter((step) => step <= visible.step),
  );
  const { recent, trend } = momentumAt(scene, visible.step)(edge);
  const dates = sessions.slice(-MOST_DATES).map((step) => scene.steps[step].date);
  const transcripts = sessions.length - new Set([...journals, ...commits]).size;
  const witnesses = [
    transcripts && `transcripts (${transcripts})`,
    journals.length && `journals (${journals.length})`,
    commits.length && `commits (${commits.length})`,
  ];
  const paths = sessions.toReversed().flatMap((step) => scene.steps[step].journals);
  return [
    make("h2", `${source.id} → ${target.id}`),
    make("p", `${scene.kinds[edge.kind].label} · ${count(sessions.length, "session")}`),
    make("p", `${TRENDS[trend]}: ${recent} in the ${RECENT_DAYS} days to ${scene.steps[visible.step].date}`),
    make("p.quiet", `Seen in ${witnesses.filter(Boolean).join(" and ")}`),
    make("p.quiet", `${sessions.length > MOST_DATES ? "… " : ""}${dates.join(", ")}`),
    openJournal
      ? make(
          "div.actions",
          ...paths.map((path) =>
            button("button", () => openJournal(path), null, path.slice(path.lastIndexOf("/") + 1)),
          ),
        )
      : paths.length > 0 && make("p.quiet", "Click the line for its journals"),
  ];
}

export function hideTooltip() {
  showTooltip(null, [0, 0], false);
}

/** A pinned tooltip stays while the pointer moves, so that its buttons can be reached. */
export function isTooltipPinned() {
  return byId("tooltip").classList.contains("pinned");
}

/**
 * @param {Child[] | null} content
 * @param {number[]} at
 * @param {boolean} isPinned
 */
export function showTooltip(content, [x, y], isPinned) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !content;
  tooltip.classList.toggle("pinned", isPinned);
  if (!content) return;
  Object.assign(fill(tooltip, ...content).style, { left: "0", top: "0" });
  const stage = byId("stage");
  const left = x + 16 + tooltip.offsetWidth < stage.clientWidth ? x + 14 : Math.max(0, x - 14 - tooltip.offsetWidth);
  const top = Math.max(0, Math.min(y + 14, stage.clientHeight - tooltip.offsetHeight - 4));
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}

/**
 * @param {Picture} picture
 * @param {Node | undefined} node
 * @param {{depth: number, setDepth: (depth: number) => void, open: (() => void) | null, close: () => void}} actions
 */
export function showCard(picture, node, { depth, setDepth, open, close }) {
  byId("card").hidden = !node;
  if (!node) return;
  const depths = segmented(
    [
      ["All", 0],
      ["1 hop", 1],
      ["2", 2],
      ["3", 3],
    ],
    depth,
    setDepth,
  );
  depths.title = "Show only the neighbourhood of this node";
  const row = make(
    "div.actions",
    open && button("button", open, null, "Open"),
    !picture.scene.view.reorbits && !picture.scene.view.hasRegions && depths,
    button("button", close, null, "Close"),
  );
  fill(byId("card"), ...aboutNode(picture, node).slice(0, 2), row);
}

/**
 * @param {Notice | null} notice
 * @param {(text: string) => void} copy
 */
export function showNotice(notice, copy) {
  byId("notice").hidden = !notice;
  if (!notice) return;
  const { title, text, prompt } = notice;
  const copier = button(
    "button",
    () => {
      copy(prompt);
      copier.textContent = "Copied";
    },
    null,
    "Copy the prompt",
  );
  fill(byId("notice"), make("h2", title), make("p.quiet", text), ...(prompt ? [make("p.prompt", prompt), copier] : []));
}

// Draws edges, with a different pen for each kind.

import { momentumAt } from "../momentum.js";
import { ADDED, REMOVED } from "../visibility.js";

/** @import { Edge } from "../scene.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {{color: string, alpha: number, width: number, dashes: number[], hasArrow: boolean}} Pen */

/** @type {Record<string, Omit<Pen, "color">>} */
export const PENS = {
  relationship: { alpha: 0.5, width: 1, dashes: [], hasArrow: true },
  similarity: { alpha: 0.7, width: 1.3, dashes: [5, 3], hasArrow: false },
  link: { alpha: 0.36, width: 1, dashes: [], hasArrow: true },
  mention: { alpha: 0.17, width: 0.8, dashes: [], hasArrow: false },
  temporal: { alpha: 0.14, width: 0.8, dashes: [1.5, 3], hasArrow: false },
  related: { alpha: 0.3, width: 1, dashes: [], hasArrow: false },
  heating: { alpha: 0.8, width: 1.25, dashes: [], hasArrow: true },
  steady: { alpha: 0.4, width: 0.8, dashes: [], hasArrow: true },
  fading: { alpha: 0.34, width: 0.7, dashes: [4, 4], hasArrow: true },
};
/** With no GPU, a hairline costs a tenth of any wider or dashed line. So a crowd of edges gets hairlines. */
const CROWD = 2500;
const FEW = 260;
const BATCH = 24;

/**
 * @param {Frame} frame
 * @param {Edge[]} edges
 * @param {boolean} standOut
 */
export function drawEdges(frame, edges, standOut) {
  const { context } = frame;
  const isCrowd = edges.length > CROWD;
  const fade = standOut ? 1.9 : Math.max(0.11, Math.min(1, (frame.scene.view.manyEdges / edges.length) ** 0.36));
  for (const [pen, penEdges] of byPen(frame, edges)) {
    const isMark = pen.alpha === 1;
    context.strokeStyle = context.fillStyle = pen.color;
    context.globalAlpha = Math.min(0.9, isMark ? 1 : pen.alpha * fade);
    context.lineWidth = isCrowd && !(isMark && penEdges.length < FEW) ? 1 / devicePixelRatio : pen.width;
    context.setLineDash(isCrowd && penEdges.length > FEW ? [] : pen.dashes);
    // One long path would be slow to fill, and its lines would not add up where they cross.
    for (let first = 0; first < penEdges.length; first += BATCH) {
      context.beginPath();
      for (const { source, target } of penEdges.slice(first, first + BATCH)) {
        context.moveTo(frame.x(source), frame.y(source));
        context.lineTo(frame.x(target), frame.y(target));
      }
      context.stroke();
    }
    const hasRoom = edges.length < FEW || (!isCrowd && (frame.transform.k > 1.1 || pen.alpha >= PENS.heating.alpha));
    if (pen.hasArrow && hasRoom) for (const edge of penEdges) drawArrow(frame, edge, 4.5 + pen.width * 1.3);
  }
  context.globalAlpha = 1;
  context.setLineDash([]);
}

/**
 * @param {Frame} frame
 * @param {Edge[]} edges
 * @returns {[Pen, Edge[]][]} Faintest first.
 */
function byPen({ scene, visible, palette }, edges) {
  const momentum = scene.view.hasSessions && edges.length ? momentumAt(scene, visible.step) : null;
  const groups = Map.groupBy(edges, (edge) => {
    if (!momentum) return edge.kind * 8 + visible.edges[edge.index];
    const { trend, lifetime } = momentum(edge);
    return `${edge.kind} ${trend} ${Math.round(2 * Math.log2(lifetime))}`;
  });
  /** @type {(edge: Edge) => Pen} */
  const penOf = (edge) => {
    const kind = scene.kinds[edge.kind];
    if (momentum) {
      const { trend, lifetime } = momentum(edge);
      return {
        ...PENS[trend],
        color: palette.ink(kind.color),
        width: PENS[trend].width * Math.min(2.6, lifetime ** 0.38),
      };
    }
    const look = visible.edges[edge.index];
    const usual = PENS[kind.id];
    const mark = usual.alpha > 0.3 ? { alpha: 1, width: 1.4 } : { alpha: 0.5 };
    if (look === ADDED) return { ...usual, ...mark, color: palette.added };
    if (look === REMOVED) return { ...usual, ...mark, color: palette.removed, dashes: [3, 3] };
    // Elsewhere the order in time is a faint hint. On the timeline it is the only line.
    return { ...usual, color: palette.ink(kind.color), ...(scene.arrangement === "timeline" && { alpha: 0.45 }) };
  };
  return [...groups.values()]
    .map((penEdges) => /** @type {[Pen, Edge[]]} */ ([penOf(penEdges[0]), penEdges]))
    .sort(([a], [b]) => a.alpha - b.alpha);
}

/**
 * @param {Frame} frame
 * @param {Edge} edge
 * @param {number} size
 */
function drawArrow(frame, { source, target }, size) {
  const { context } = frame;
  const [dx, dy] = [frame.x(target) - frame.x(source), frame.y(target) - frame.y(source)];
  const length = Math.hypot(dx, dy);
  const gap = frame.radius(target) + 2;
  if (length < gap + frame.radius(source) + 2 * size) return;
  const [ux, uy] = [dx / length, dy / length];
  const [x, y] = [frame.x(target) - ux * gap, frame.y(target) - uy * gap];
  context.beginPath();
  context.moveTo(x, y);
  context.lineTo(x - size * (ux - uy * 0.42), y - size * (uy + ux * 0.42));
  context.lineTo(x - size * (ux + uy * 0.42), y - size * (uy - ux * 0.42));
  context.fill();
}

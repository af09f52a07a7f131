// Draws the view by subject: named discs, with their notes as a texture until there is room to read them.

import { growthOf, openness } from "../regions.js";
import { otherEnd } from "../scene.js";
import { DIM, SHOWN } from "../visibility.js";
import { count, figure } from "../words.js";
import { drawEdges } from "./edges.js";
import { drawNodes } from "./nodes.js";

/** @import { Node } from "../scene.js" */
/** @import { Frame } from "./frame.js" */
/** @import { Labels } from "./labels.js" */
/** @typedef {{node: Node, x: number, y: number, r: number, color: string, open: number} & import("../regions.js").Growth} Disc */

const MOST_LINES = 3;
/** A name may break after a space or a hyphen, and anywhere in a script that has no spaces. */
const PIECES = /[\u3040-\u9fff]|[^\s\u3040-\u9fff-]+-?\s*|./gu;

/**
 * @param {Frame} frame
 * @param {Labels} labels
 */
export function drawRegions(frame, labels) {
  const { scene, visible } = frame;
  const discs = discsIn(frame);
  const named = scene.byImportance.filter((node) => !node.region && !node.holds && visible.nodes[node.index]);
  for (const node of named) drawTies(frame, node, 0.22);
  for (const disc of discs) fillDisc(frame, disc);

  const inSight = (/** @type {Disc} */ { node }) =>
    (node.holds?.nodes ?? []).filter((held) => visible.nodes[held.index] && frame.contains(held, 10));
  const open = new Set(discs.filter((disc) => disc.open > 0.5).flatMap(inSight));
  const edges = [...open].flatMap((node) =>
    node.edges.filter((e) => e.source === node && visible.edges[e.index] && e.target.region === node.region),
  );
  drawEdges(frame, edges, false);
  for (const disc of discs) {
    const alpha = Math.max(disc.open, 0.2 + 0.2 * disc.liveliness);
    drawNodes(frame, inSight(disc), { color: visible.shades ? frame.palette.line : disc.color, alpha });
  }
  drawNodes(frame, named);
  labels.avoid(named);
  for (const disc of discs) nameDisc(frame, labels, disc);
  labels.nameNodes(named, 0);
  const notes = scene.byImportance.filter((node) => open.has(node));
  labels.avoid(notes.slice(0, 300));
  labels.nameNodes(
    [
      ...notes.filter((node) => visible.nodes[node.index] > DIM),
      ...notes.filter((node) => visible.nodes[node.index] === SHOWN),
    ],
    notes.length,
  );
  if (edges.length < 60) labels.nameEdges(edges);
}

/**
 * Draw a ring around each of the given nodes that is a region.
 * @param {Frame} frame
 * @param {Labels} labels
 * @param {Node[]} nodes
 * @param {boolean} isDimmed The rest is dimmed, so names are drawn again. If not, these are the first node's relatives.
 */
export function emphasiseRegions(frame, labels, nodes, isDimmed) {
  const { context } = frame;
  if (!isDimmed) drawTies(frame, nodes[0], 0.7);
  for (const disc of discsIn(frame).filter(({ node }) => nodes.includes(node))) {
    if (isDimmed) fillDisc(frame, disc);
    context.beginPath();
    context.arc(disc.x, disc.y, disc.r, 0, 2 * Math.PI);
    context.lineWidth = disc.node === nodes[0] ? 3 : 2;
    context.strokeStyle = disc.color;
    context.stroke();
    if (isDimmed) nameDisc(frame, labels, disc);
  }
}

/**
 * @param {Frame} frame
 * @returns {Disc[]} Heaviest first.
 */
function discsIn(frame) {
  const { scene, visible, palette, transform } = frame;
  return scene.regions.flatMap(({ id, color, weight }) => {
    const node = scene.byId.get(id);
    if (!node || !visible.nodes[node.index] || !frame.contains(node, node.radius * transform.k)) return [];
    const growth = growthOf(scene, visible, node);
    if (!weight && !growth.notes) return [];
    const place = { x: frame.x(node), y: frame.y(node), r: node.radius * growth.size * transform.k };
    return [{ node, ...place, ...growth, color: palette.ink(color), open: openness(scene, node, transform.k) }];
  });
}

/**
 * Draw the lines between a node and its related nodes, from rim to rim.
 * @param {Frame} frame
 * @param {Node} node
 * @param {number} alpha
 */
function drawTies(frame, node, alpha) {
  const { context, scene, visible, palette, transform } = frame;
  const reach = (/** @type {Node} */ end) =>
    end.holds ? end.radius * growthOf(scene, visible, end).size * transform.k : frame.radius(end) + 2;
  Object.assign(context, { strokeStyle: palette.line, globalAlpha: alpha, lineWidth: 1 });
  for (const edge of node.edges) {
    const other = otherEnd(edge, node);
    if (!visible.edges[edge.index] || other.region) continue;
    const [dx, dy] = [frame.x(other) - frame.x(node), frame.y(other) - frame.y(node)];
    const [start, end] = [reach(node) / Math.hypot(dx, dy), 1 - reach(other) / Math.hypot(dx, dy)];
    context.beginPath();
    context.moveTo(frame.x(node) + dx * start, frame.y(node) + dy * start);
    context.lineTo(frame.x(node) + dx * end, frame.y(node) + dy * end);
    context.stroke();
  }
  context.globalAlpha = 1;
}

/**
 * @param {Frame} frame
 * @param {Disc} disc
 */
function fillDisc({ context, palette, visible }, { node, x, y, r, color, liveliness, open }) {
  const shade = visible.shades && (visible.shades.get(node) ?? 0) ** 2;
  context.beginPath();
  context.arc(x, y, r, 0, 2 * Math.PI);
  context.fillStyle = palette.ground;
  context.fill();
  context.fillStyle = context.strokeStyle = shade === undefined ? color : shade ? palette.accent : palette.line;
  context.globalAlpha = (0.05 + (shade === undefined ? 0.2 * liveliness : 0.5 * shade)) * (1 - 0.6 * open);
  context.fill();
  context.globalAlpha = 0.2 + 0.6 * (shade ?? liveliness);
  context.lineWidth = 1.2;
  context.stroke();
  context.globalAlpha = 1;
}

/**
 * Draw a disc's name across its middle, or along its top once its notes need the room.
 * @param {Frame} frame
 * @param {Labels} labels
 * @param {Disc} disc
 */
function nameDisc({ palette, height, visible }, labels, { node, x, y, r, color, open, notes, days, liveliness }) {
  if (open > 0.5) {
    const { text, width } = labels.measure(node.label, "700 14px", 2 * r);
    const top = Math.min(Math.max(y - r + Math.min(28, 0.12 * r), 12), y + r - 15, height - 12);
    return void labels.write(text, "700 14px", color, x - width / 2, top, width);
  }
  if (r < 20) return;
  const isSubject = Boolean(node.holds?.weight);
  const { lines, font, size } = fitted(labels, node.label, r, isSubject ? 600 : 400);
  const amount = days ? count(days, "day") : "";
  const changes = visible.changes?.get(node) ?? 0;
  const tally = visible.changes ? changes && count(changes, "change") : isSubject ? amount : figure(notes);
  const detail = r > 44 && lines.length < MOST_LINES && tally;
  const ink = (visible.changes ? changes : isSubject && liveliness > 0.25) ? palette.text : palette.quiet;
  let middle = y - ((lines.length - 1) * (size + 2)) / 2 - (detail ? 6 : 0);
  for (const line of lines) {
    labels.inscribe(labels.measure(line, font, 2 * r + 4), font, ink, x, middle);
    middle += size + 2;
  }
  if (detail) labels.inscribe(labels.measure(detail, "400 10.5px", 1.7 * r), "400 10.5px", palette.quiet, x, middle);
}

/**
 * Find the largest font in which a name fits its disc.
 * @param {Labels} labels
 * @param {string} name
 * @param {number} r
 * @param {number} weight
 */
function fitted(labels, name, r, weight) {
  for (let size = Math.round(Math.min(19, 7.5 + r / 8.5)); ; size--) {
    const font = `${weight} ${Math.max(size, 10)}px`;
    const widthOf = (/** @type {string} */ text) => labels.measure(text.trimEnd(), font, 9999).width;
    const lines = [""];
    for (const piece of name.match(PIECES) ?? []) {
      const last = lines.length - 1;
      if (lines[last] && lines.length < MOST_LINES && widthOf(lines[last] + piece) > 1.7 * r) lines.push(piece);
      else lines[last] += piece;
    }
    if (size <= 10 || lines.every((line) => widthOf(line) <= 1.8 * r)) {
      return { lines: lines.map((line) => line.trimEnd()), font, size: Math.max(size, 10) };
    }
  }
}

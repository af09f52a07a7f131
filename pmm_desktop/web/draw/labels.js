// Draws labels that never overlap. Each takes the first free place beside its node, so earlier labels win.

import { LABEL_WIDTH } from "../layout/timeline.js";
import { ADDED, DIM, REMOVED } from "../visibility.js";

/** @import { Node, Edge } from "../scene.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const BELOW = [0, 1];
const ABOVE = [0, -1];
const RIGHT = [1, 0];
const LEFT = [-1, 0];
/** The side of a square of the grid that tells which places are taken. */
const CELL = 3;
const MOST_TRIED = 700;
/** A label that is cut any narrower says nothing. */
const NARROWEST = 40;
/** Text is cut to this many characters before it is measured, since no label has room for more. */
const MOST_CHARACTERS = 400;
/** One label for this many square pixels, at most. */
const ROOM = 7000;
/** @type {Map<string, {text: string, width: number}>} */
const measured = new Map();

export class Labels {
  /** @param {Frame} frame */
  constructor(frame) {
    this.frame = frame;
    this.columns = Math.ceil(frame.width / CELL);
    this.taken = new Uint8Array(this.columns * Math.ceil(frame.height / CELL));
    /** @type {(Box & {text: string})[]} */
    this.placed = [];
    frame.context.textBaseline = "middle";
    frame.context.lineJoin = "round";
  }

  /**
   * @param {Node[]} nodes Most important first.
   * @param {number} crowd How many nodes are in sight. The fewer, the longer and darker their labels.
   */
  nameNodes(nodes, crowd) {
    const { frame } = this;
    const { palette, visible } = frame;
    const isTimeline = frame.scene.arrangement === "timeline";
    const isListed = isTimeline || frame.hub !== null;
    const most = isListed
      ? Infinity
      : ((frame.width * frame.height) / (crowd > 2000 ? 3 * ROOM : ROOM)) *
          Math.max(1, Math.min(2.5, frame.transform.k)) +
        (frame.scene.view.hasRegions ? this.placed.length : 0);
    // Loose nodes have the most room around them, and would get labels before those that matter.
    const namesLoose = isListed || crowd < 120 || frame.transform.k > 1.2;
    for (const node of nodes.slice(0, MOST_TRIED).filter((node) => namesLoose || node.importance)) {
      const look = visible.nodes[node.index];
      const isMajor = frame.hub ? node === frame.hub : node.radius > 11.5 && this.placed.length < 24;
      const size = isTimeline ? Math.max(9.5, Math.min(12, 12 * frame.transform.k)).toFixed(1) : 11;
      const font = isMajor ? "600 12px" : `400 ${size}px`;
      const { sides, widest } = this.roomBeside(node, crowd);
      const { text, width } = this.measure(node.label, font, Math.floor(widest / 10) * 10);
      const isDark = isMajor || isListed || (crowd < 60 && look !== DIM);
      const color =
        look === REMOVED ? palette.removed : look === ADDED ? palette.added : isDark ? palette.text : palette.quiet;
      const [x, y, gap] = [frame.x(node), frame.y(node), frame.radius(node) + CELL + 2];
      const isWritten = sides.some(([across, down]) =>
        this.write(text, font, color, x + across * gap + ((across - 1) * width) / 2, y + down * (gap + 6), width),
      );
      if (isWritten && this.placed.length >= most) return;
    }
  }

  /**
   * Return the sides of a node on which its label may stand, best first, and the label's greatest width.
   * @param {Node} node
   * @param {number} crowd
   */
  roomBeside(node, crowd) {
    const { frame } = this;
    const toEdge = (/** @type {number} */ edge) =>
      Math.max(NARROWEST, Math.abs(edge - frame.x(node)) - frame.radius(node) - 4 * CELL);
    if (node === frame.hub) return { sides: [BELOW, ABOVE], widest: Math.min(150, frame.width / 5) };
    if (frame.hub && node.x < frame.hub.x) return { sides: [LEFT], widest: toEdge(0) };
    if (frame.hub) return { sides: [RIGHT], widest: toEdge(frame.width) };
    if (frame.scene.arrangement === "timeline")
      return { sides: [RIGHT], widest: Math.min(toEdge(frame.width), LABEL_WIDTH * Math.max(0.5, frame.transform.k)) };
    return { sides: [BELOW, ABOVE, RIGHT, LEFT], widest: crowd < 30 ? 240 : 150 };
  }

  /** @param {Edge[]} edges */
  nameEdges(edges) {
    const { frame } = this;
    for (const { source, target, label, kind } of edges) {
      if (!["relationship", "similarity"].includes(frame.scene.kinds[kind].id)) continue;
      const { text, width } = this.measure(label, "italic 400 10.5px", 130);
      const [x, y] = [(frame.x(source) + frame.x(target)) / 2, (frame.y(source) + frame.y(target)) / 2];
      this.write(text, "italic 400 10.5px", frame.palette.accent, x - width / 2, y, width);
    }
  }

  /**
   * Keep labels off these nodes.
   * @param {Node[]} nodes
   */
  avoid(nodes) {
    for (const node of nodes) {
      const radius = this.frame.radius(node) * 0.85;
      this.claim(
        { x: this.frame.x(node) - radius, y: this.frame.y(node) - radius, width: 2 * radius, height: 2 * radius },
        true,
      );
    }
  }

  /**
   * Return a text shortened to fit a width, and the width that it takes.
   * @param {string} whole
   * @param {string} font
   * @param {number} widest
   */
  measure(whole, font, widest) {
    const key = `${font} ${widest} ${whole}`;
    let found = measured.get(key);
    if (!found) {
      const { context, palette } = this.frame;
      context.font = `${font} ${palette.font}`;
      let characters = [...whole].slice(0, MOST_CHARACTERS);
      found = { text: characters.join(""), width: context.measureText(characters.join("")).width };
      // Letters differ in width, so the first cut may fall short.
      while (found.width > widest && characters.length > 1) {
        characters = characters.slice(0, Math.max(1, Math.floor((characters.length * widest) / found.width) - 1));
        const text = `${characters.join("").trimEnd()}…`;
        found = { text, width: context.measureText(text).width };
      }
      if (measured.size > 20_000) measured.clear();
      measured.set(key, found);
    }
    return found;
  }

  /**
   * Draw a label if its place is free, and return whether it was drawn.
   * @type {(text: string, font: string, color: string, x: number, middle: number, width: number) => boolean}
   */
  write(text, font, color, x, middle, width) {
    const { context, palette, width: right, height: bottom } = this.frame;
    const box = { x: x - 1, y: middle - 5.5, width: width + 2, height: 11 };
    if (
      !(box.x >= 0 && box.y >= 0 && box.x + box.width < right && box.y + box.height < bottom) ||
      !this.claim(box, false)
    )
      return false;
    this.placed.push({ ...box, text });
    context.font = `${font} ${palette.font}`;
    context.strokeStyle = palette.ground;
    context.lineWidth = 3;
    context.strokeText(text, x, middle);
    context.fillStyle = color;
    context.fillText(text, x, middle);
    return true;
  }

  /**
   * Draw a line of text centred on a point, even if that place is taken.
   * @type {(line: {text: string, width: number}, font: string, color: string, x: number, middle: number) => void}
   */
  inscribe({ text, width }, font, color, x, middle) {
    const { context, palette } = this.frame;
    const box = { x: x - width / 2, y: middle - 5.5, width, height: 11 };
    this.claim(box, true);
    this.placed.push({ ...box, text });
    context.font = `${font} ${palette.font}`;
    context.fillStyle = color;
    context.fillText(text, box.x, middle);
  }

  /**
   * @param {Box} box
   * @param {boolean} regardless
   */
  claim({ x, y, width, height }, regardless) {
    const left = Math.max(0, Math.floor(x / CELL));
    const right = Math.max(left, Math.min(this.columns, Math.ceil((x + width) / CELL)));
    const [top, bottom] = [Math.max(0, Math.floor(y / CELL)), Math.ceil((y + height) / CELL)];
    for (let row = top; row < bottom && !regardless; row++) {
      for (let column = left; column < right; column++) if (this.taken[row * this.columns + column]) return false;
    }
    for (let row = top; row < bottom; row++) this.taken.fill(1, row * this.columns + left, row * this.columns + right);
    return true;
  }
}

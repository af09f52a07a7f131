// Labels never overlap. Each takes the first free place beside its node, so whoever asks first wins.

import { LABEL_WIDTH } from "../layout/timeline.js";
import { DIM, REMOVED } from "../visibility.js";

/** @import { Node, Edge } from "../scene.js" */
/** @import { Frame } from "./frame.js" */
/** @typedef {{x: number, y: number, width: number, height: number}} Box */

const CELL = 3;
const MOST_TRIED = 700;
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
    const most =
      ((frame.width * frame.height) / (crowd > 2000 ? 3 * ROOM : ROOM)) *
        (isTimeline ? 9 : Math.max(1, Math.min(2.5, frame.transform.k))) +
      (frame.scene.view.hasRegions ? this.placed.length : 0);
    // Loose nodes have the most room around them, and would get labels before those that matter.
    const namesLoose = isTimeline || crowd < 120 || frame.transform.k > 1.2;
    for (const node of nodes.slice(0, MOST_TRIED).filter((node) => namesLoose || node.importance)) {
      const [x, y, radius] = [frame.x(node), frame.y(node), frame.radius(node)];
      const look = visible.nodes[node.index];
      const isMajor = node.radius > 11.5 && this.placed.length < 24;
      const font = isMajor
        ? "600 12px"
        : `400 ${isTimeline ? Math.max(9.5, Math.min(12, 12 * frame.transform.k)).toFixed(1) : 11}px`;
      const widest = isTimeline ? LABEL_WIDTH * Math.max(0.5, frame.transform.k) : crowd < 30 ? 240 : 150;
      const { text, width } = this.measure(node.label, font, Math.round(widest / 10) * 10);
      const gap = radius + CELL + 1;
      const right = [x + gap + 1, y];
      const spots = isTimeline
        ? [right]
        : [[x - width / 2, y + gap + 7], [x - width / 2, y - gap - 7], right, [x - gap - 1 - width, y]];
      const color =
        look === REMOVED
          ? palette.removed
          : isMajor || isTimeline || (crowd < 60 && look !== DIM)
            ? palette.text
            : palette.quiet;
      if (spots.some(([x, y]) => this.write(text, font, color, x, y, width)) && this.placed.length >= most) return;
    }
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
   * The text, cut to a width.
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
      const characters = [...whole].slice(0, 200);
      const fitting = Math.floor((characters.length * widest) / context.measureText(characters.join("")).width);
      const text =
        fitting < characters.length
          ? `${characters
              .slice(0, fitting - 1)
              .join("")
              .trimEnd()}…`
          : characters.join("");
      found = { text, width: context.measureText(text).width };
      if (measured.size > 20_000) measured.clear();
      measured.set(key, found);
    }
    return found;
  }

  /**
   * Writes it if its place is free, and says whether it was.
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
   * Writes it centred on a point, whatever is there.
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

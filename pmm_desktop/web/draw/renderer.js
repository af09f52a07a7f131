// Two canvases: the whole graph, and above it whatever stands out. Nothing is drawn unless something changed.
// A large graph is not redrawn during a gesture; its bitmap is moved, and sharpened when the gesture pauses.

import { drawEdges } from "./edges.js";
import { clear, Frame } from "./frame.js";
import { Labels } from "./labels.js";
import { drawNetwork, LARGE } from "./network.js";
import { drawNodes, drawRings } from "./nodes.js";
import { drawRegions, emphasiseRegions } from "./regions.js";

/** @import { Emphasis } from "../emphasis.js" */
/** @import { Picture, Transform } from "./frame.js" */

const PAUSE_MS = 220;

export class Renderer {
  /**
   * @param {HTMLCanvasElement} base
   * @param {HTMLCanvasElement} overlay
   * @param {() => void} onDrawn
   */
  constructor(base, overlay, onDrawn) {
    this.base = base;
    this.overlay = overlay;
    this.onDrawn = onDrawn;
    /** @type {Picture | null} */
    this.picture = null;
    /** @type {Emphasis | null} */
    this.emphasis = null;
    /** @type {Transform} */
    this.transform = { k: 1, x: 0, y: 0 };
    this.drawnAt = this.transform;
    /** The nodes are away from their pockets, so those are not drawn. */
    this.isRearranged = false;
    this.isStale = true;
    this.request = 0;
    this.sharpening = 0;
    this.frames = 0;
    /** @type {Labels["placed"]} */
    this.labels = [];
  }

  get isBusy() {
    return Boolean(this.request || this.sharpening);
  }

  /** Ask for a redraw, because the graph itself has changed. */
  invalidate() {
    this.isStale = true;
    this.schedule();
  }

  schedule() {
    this.request ||= requestAnimationFrame(() => this.draw(false));
  }

  /** @param {boolean} inFull */
  draw(inFull) {
    cancelAnimationFrame(this.request);
    this.request = 0;
    this.frames++;
    if (!this.picture) return void [this.base, this.overlay].forEach(clear);
    const { nodes, edges } = this.picture.visible.totals;
    const hurries = !inFull && nodes + edges > LARGE;
    const hasMoved = this.transform !== this.drawnAt;
    if (this.isStale || hasMoved || inFull) {
      clearTimeout(this.sharpening);
      this.sharpening = hurries ? setTimeout(() => this.draw(true), PAUSE_MS) : 0;
      if (this.isStale || !hurries) this.drawBase(this.picture, hurries);
    }
    const zoom = this.transform.k / this.drawnAt.k;
    const [x, y] = [this.transform.x - this.drawnAt.x * zoom, this.transform.y - this.drawnAt.y * zoom];
    this.base.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
    this.base.style.opacity = this.emphasis?.dims ? String(this.picture.scene.view.dimmed) : "1";
    this.drawOverlay(this.picture);
    this.onDrawn();
  }

  /**
   * @param {Picture} picture
   * @param {boolean} isSketch
   */
  drawBase(picture, isSketch) {
    const { scene } = picture;
    const frame = new Frame(this.base, picture, this.transform);
    const labels = new Labels(frame);
    if (scene.view.hasRegions) drawRegions(frame, labels);
    else if (!drawNetwork(frame, labels, { showsHulls: picture.filters.hulls && !this.isRearranged, isSketch })) return;
    [this.labels, this.drawnAt, this.isStale] = [labels.placed, this.transform, false];
  }

  /** @param {Picture} picture */
  drawOverlay(picture) {
    const frame = new Frame(this.overlay, picture, this.transform);
    if (!this.emphasis) return;
    const { nodes: strengths, edges, ringed, dims } = this.emphasis;
    const nodes = [...strengths.keys()].filter((node) => !node.holds && frame.contains(node, 30));
    const labels = new Labels(frame);
    if (picture.scene.view.hasRegions) {
      frame.leastRadius = 3;
      emphasiseRegions(frame, labels, [...strengths.keys()], dims);
    }
    if (dims) {
      drawEdges(frame, edges, true);
      drawNodes(frame, nodes, { strengths });
    }
    drawRings(
      frame,
      ringed.filter((node) => !node.holds),
      picture.palette.text,
    );
    if (!dims) return;
    // The first node is the reason for the emphasis, so its name may even cover another node.
    const crowd = Math.min(nodes.length, 59);
    labels.nameNodes(nodes.slice(0, 1), crowd);
    labels.avoid(nodes.slice(0, 60));
    labels.nameNodes(nodes.slice(1), crowd);
    labels.nameEdges(edges.slice(0, 80));
  }
}

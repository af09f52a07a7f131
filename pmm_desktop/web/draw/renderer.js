// Two canvases: the whole graph, and above it whatever stands out. Nothing is drawn unless something changed.
// A large graph is not redrawn during a gesture; its bitmap is moved, and sharpened when the gesture pauses.

import { DIM, SHOWN } from "../visibility.js";
import { drawAxis, drawCaptions, drawHulls, drawPockets } from "./backdrop.js";
import { drawEdges } from "./edges.js";
import { clear, Frame } from "./frame.js";
import { Labels } from "./labels.js";
import { drawNodes, drawRings } from "./nodes.js";
import { drawRegions, emphasiseRegions } from "./regions.js";

/** @import { Emphasis } from "../emphasis.js" */
/** @import { Edge, Node } from "../scene.js" */
/** @import { Picture, Transform } from "./frame.js" */

/** More nodes and edges than this can't be drawn in a frame's time without a GPU. */
const LARGE = 3000;
/** While a large graph keeps changing, only about this many of its edges are drawn. */
const SKETCHED = 2600;
const MANY_POCKETS = 8;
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

  /** The graph itself has changed. */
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
    else if (!this.drawNetwork(frame, labels, picture.showsHulls, isSketch)) return;
    [this.labels, this.drawnAt, this.isStale] = [labels.placed, this.transform, false];
  }

  /**
   * Says whether it could: not before the nodes have their first places.
   * @type {(frame: Frame, labels: Labels, showsHulls: boolean, isSketch: boolean) => boolean}
   */
  drawNetwork(frame, labels, showsHulls, isSketch) {
    const { scene, visible } = frame;
    const nodes = scene.byImportance.filter((node) => visible.nodes[node.index] && frame.contains(node, 30));
    if (!nodes.length && scene.nodes.some((node) => Number.isNaN(node.x))) return false;
    const stride = isSketch ? Math.ceil(visible.totals.edges / SKETCHED) : 1;
    const edges = scene.edges.filter((edge) => {
      const look = visible.edges[edge.index];
      return look && (look !== SHOWN || edge.index % stride === 0) && crosses(frame, edge);
    });
    const captions =
      !showsHulls || this.isRearranged ? [] : scene.view.hasPockets ? drawPockets(frame) : drawHulls(frame);
    if (scene.arrangement === "timeline") drawAxis(frame, labels);
    drawEdges(frame, edges, false);
    drawNodes(
      frame,
      nodes.length > LARGE ? [...Map.groupBy(nodes, (node) => node.group).values()].flat() : nodes.toReversed(),
    );

    const lively = nodes.filter((node) => visible.nodes[node.index] !== DIM || this.transform.k > 1.8);
    labels.avoid(lively.slice(0, 14));
    const isMarked = (/** @type {{index: number}} */ node) => visible.nodes[node.index] > DIM;
    const ordered = [...lively.filter(isMarked).slice(0, 25), ...lively];
    // Among many pockets their names come first, and of the files only those that a line or several sessions explain.
    const isCrowded = scene.view.hasPockets && captions.length > MANY_POCKETS && this.transform.k < 1.2;
    const stands = (/** @type {Node} */ node) => node.importance > 2 || node.edges.some((e) => visible.edges[e.index]);
    const named = [...new Set(ordered)]
      .filter((node) => !isCrowded || stands(node))
      .slice(0, isCrowded ? 16 : Infinity);
    const first = isCrowded ? [] : named.slice(0, 14);
    labels.nameNodes(first, nodes.length);
    drawCaptions(labels, captions, nodes.length < 150 || this.transform.k > 1.2);
    labels.avoid(lively.slice(14, lively.length < 300 ? 300 : 120));
    labels.nameNodes(named.slice(first.length), nodes.length);
    if (edges.length < 260 && this.transform.k > 0.9) labels.nameEdges(edges);
    return true;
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
    if (!dims) return;
    drawEdges(frame, edges, true);
    drawNodes(frame, nodes, { strengths });
    drawRings(
      frame,
      ringed.filter((node) => !node.holds),
      picture.palette.text,
    );
    labels.avoid(nodes.slice(0, 60));
    labels.nameNodes(nodes, Math.min(nodes.length, 59));
    labels.nameEdges(edges.slice(0, 80));
  }
}

/**
 * Whether the edge's bounding box touches the frame.
 * @param {Frame} frame
 * @param {Edge} edge
 */
function crosses(frame, { source, target }) {
  const x = frame.x(source);
  const y = frame.y(source);
  const u = frame.x(target);
  const v = frame.y(target);
  return (
    (x > 0 || u > 0) &&
    (y > 0 || v > 0) &&
    (x < frame.width || u < frame.width) &&
    (y < frame.height || v < frame.height)
  );
}

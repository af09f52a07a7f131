// The camera, which pans, zooms and fits the graph to the view.

import { select, zoom, zoomIdentity } from "./d3.js";

/** @import { Transform } from "./draw/frame.js" */
/** @import { Point } from "./layout/orbit.js" */

/** Room for names at the sides, the list and the buttons at the foot, and a card of one line at the top. */
const MARGIN = 40;
/** A narrow view can spare only this much of its width at each side. */
const MOST_SIDE_SHARE = 0.06;

export class Camera {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLElement} card The focus card, which covers the top of the canvas.
   * @param {(transform: Transform) => void} onMove
   * @param {() => void} onRest
   */
  constructor(canvas, card, onMove, onRest) {
    this.canvas = canvas;
    this.card = card;
    this.selection = select(canvas);
    this.reduceMotion = false;
    /** True until the user pans or zooms. While it is true, the camera keeps everything in sight. */
    this.isFitted = true;
    this.isMoving = false;
    /** @type {Transform} */
    this.transform = zoomIdentity;
    /** @type {import("d3").ZoomBehavior<HTMLCanvasElement, unknown>} */
    this.behaviour = zoom();
    this.behaviour
      .scaleExtent([0.01, 24])
      .clickDistance(4)
      // Firefox 153 on Linux can send touches while it reports no touch screen, which D3 7.9 takes for none.
      .touchable(true)
      .on("zoom", ({ transform, sourceEvent }) => {
        if (sourceEvent) this.isFitted = false;
        this.transform = transform;
        onMove(transform);
      })
      .on("end", () => {
        this.isMoving = false;
        onRest();
      });
  }

  /** The size and centre of the part of the canvas that nothing covers. */
  get clearing() {
    const { clientWidth, clientHeight } = this.canvas;
    const top = Math.min(clientHeight / 2, Math.max(MARGIN, this.card.offsetHeight + 10));
    const height = clientHeight - top - MARGIN;
    const side = Math.min(MARGIN, clientWidth * MOST_SIDE_SHARE);
    return { width: clientWidth - 2 * side, height, x: clientWidth / 2, y: top + height / 2 };
  }

  attach() {
    this.selection.call(this.behaviour).on("dblclick.zoom", null);
  }

  /**
   * @param {Transform} transform
   * @param {boolean} atOnce
   */
  moveTo({ k, x, y }, atOnce) {
    const wanted = zoomIdentity.translate(x, y).scale(k);
    this.isMoving = true;
    if (atOnce || this.reduceMotion) this.selection.call(this.behaviour.transform, wanted);
    else this.selection.transition().duration(450).call(this.behaviour.transform, wanted);
  }

  /**
   * @param {Point[]} points
   * @param {boolean} atOnce
   * @param {number} [closest] The highest zoom to use.
   */
  frame(points, atOnce, closest = 1.7) {
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { x, y } of points) {
      if (Number.isFinite(x))
        [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
    }
    if (left > right) return;
    const { width, height } = this.clearing;
    const k = Math.max(0.01, Math.min(closest, width / (right - left), height / (bottom - top)));
    this.centre({ x: (left + right) / 2, y: (top + bottom) / 2 }, k, atOnce);
  }

  /**
   * @param {Point} point
   * @param {number} k The zoom.
   * @param {boolean} atOnce
   */
  centre(point, k, atOnce) {
    const { x, y } = this.clearing;
    this.moveTo({ k, x: x - k * point.x, y: y - k * point.y }, atOnce);
  }

  /**
   * Bring a point into sight, if it isn't.
   * @param {Point | undefined} point
   */
  reveal(point) {
    if (!point || !Number.isFinite(point.x)) return;
    const { k, x: left, y: top } = this.transform;
    const { width, height, x, y } = this.clearing;
    const [across, down] = [Math.abs(point.x * k + left - x), Math.abs(point.y * k + top - y)];
    if (across < width / 2 + 1 && down < height / 2 + 1) return;
    this.isFitted = false;
    this.centre(point, k, false);
  }

  /**
   * Whether any of a disc is on the canvas.
   * @param {Point & {radius: number}} disc
   */
  sees({ x, y, radius }) {
    const [near, far] = [
      [0, 0],
      [this.canvas.clientWidth, this.canvas.clientHeight],
    ].map((at) => this.invert(at));
    return x + radius > near.x && x - radius < far.x && y + radius > near.y && y - radius < far.y;
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const { k, x, y } = this.transform;
    const [middleX, middleY] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
    this.isFitted = false;
    this.moveTo({ k: k * factor, x: middleX + (x - middleX) * factor, y: middleY + (y - middleY) * factor }, true);
  }

  /**
   * Convert a point of the canvas to the graph's coordinates.
   * @param {number[]} at
   */
  invert([x, y]) {
    return { x: (x - this.transform.x) / this.transform.k, y: (y - this.transform.y) / this.transform.k };
  }
}

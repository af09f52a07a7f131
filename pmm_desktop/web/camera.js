// Pan, zoom and fit.

import { select, zoom, zoomIdentity } from "./d3.js";

/** @import { Transform } from "./draw/frame.js" */
/** @import { Point } from "./layout/orbit.js" */

/** Room for the card of the focused node. */
const MARGIN = 40;

export class Camera {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {(transform: Transform) => void} onMove
   * @param {() => void} onRest
   */
  constructor(canvas, onMove, onRest) {
    this.canvas = canvas;
    this.selection = select(canvas);
    this.reduceMotion = false;
    /** Until the user moves it, it keeps everything in sight. */
    this.isFitted = true;
    this.isMoving = false;
    /** @type {Transform} */
    this.transform = zoomIdentity;
    /** @type {import("d3").ZoomBehavior<HTMLCanvasElement, unknown>} */
    this.behaviour = zoom();
    this.behaviour
      .scaleExtent([0.01, 24])
      .clickDistance(4)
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
   * @param {number} [closest] The most that it zooms in.
   */
  frame(points, atOnce, closest = 1.7) {
    let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const { x, y } of points) {
      if (Number.isFinite(x))
        [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
    }
    if (left > right) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const k = Math.max(
      0.01,
      Math.min(closest, (width - 2 * MARGIN) / (right - left), (height - 2 * MARGIN) / (bottom - top)),
    );
    this.moveTo({ k, x: (width - k * (left + right)) / 2, y: (height - k * (top + bottom)) / 2 }, atOnce);
  }

  /**
   * Bring a point into sight, if it isn't.
   * @param {Point | undefined} point
   */
  reveal(point) {
    if (!point) return;
    const { x, y } = point;
    const { k, x: left, y: top } = this.transform;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (
      Math.abs(x * k + left - width / 2) < width / 2 - 12 &&
      Math.abs(y * k + top - height / 2) < height / 2 - MARGIN + 1
    )
      return;
    this.isFitted = false;
    if (Number.isFinite(x)) this.moveTo({ k, x: width / 2 - x * k, y: height / 2 - y * k }, false);
  }

  /** @param {number} factor */
  zoomBy(factor) {
    const { k, x, y } = this.transform;
    const [middleX, middleY] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
    this.isFitted = false;
    this.moveTo({ k: k * factor, x: middleX + (x - middleX) * factor, y: middleY + (y - middleY) * factor }, true);
  }

  /**
   * The point of the graph under a point of the canvas.
   * @param {number[]} at
   */
  invert([x, y]) {
    return { x: (x - this.transform.x) / this.transform.k, y: (y - this.transform.y) / this.transform.k };
  }
}

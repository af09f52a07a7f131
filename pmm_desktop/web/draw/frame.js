// One frame of drawing: a canvas, the picture to put on it, and the transform from graph to canvas.

/** @import { Scene, Node } from "../scene.js" */
/** @import { Filters, Visibility } from "../visibility.js" */
/** @import { Palette } from "./palette.js" */
/** @typedef {{k: number, x: number, y: number}} Transform */

/**
 * Everything that is drawn, independent of the camera.
 * @typedef {object} Picture
 * @property {Scene} scene
 * @property {Filters} filters
 * @property {Visibility} visible
 * @property {Palette} palette
 * @property {Node | null} hub The node whose neighbours are fanned out around it.
 */

/**
 * Return the scale of nodes at a zoom. They grow more slowly than the gaps, so zooming in makes room.
 * @param {number} zoom
 */
export function nodeScale(zoom) {
  return zoom ** (zoom < 1 ? 0.8 : 0.45);
}

/**
 * Return a node's radius on the screen. In a crowded region it shrinks to keep off its neighbours.
 * @param {Node} node
 * @param {number} zoom
 * @param {number} scale The result of `nodeScale`.
 */
export function radiusAt(node, zoom, scale) {
  return Math.max(0.7, Math.min(node.radius * scale, node.room * zoom * (zoom < 1.8 ? 0.13 : 0.24)));
}

export class Frame {
  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Picture} picture
   * @param {Transform} transform
   */
  constructor(canvas, { scene, visible, palette, hub }, transform) {
    this.hub = hub;
    this.scene = scene;
    this.visible = visible;
    this.palette = palette;
    this.transform = transform;
    this.scale = nodeScale(transform.k);
    this.leastRadius = 0;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.context = clear(canvas);
  }

  /** @param {{x: number}} point */
  x(point) {
    return point.x * this.transform.k + this.transform.x;
  }

  /** @param {{y: number}} point */
  y(point) {
    return point.y * this.transform.k + this.transform.y;
  }

  /** @param {Node} node */
  radius(node) {
    return Math.max(this.leastRadius, radiusAt(node, this.transform.k, this.scale));
  }

  /**
   * @param {Node} node
   * @param {number} margin
   */
  contains(node, margin) {
    const x = this.x(node);
    const y = this.y(node);
    return x > -margin && x < this.width + margin && y > -margin && y < this.height + margin;
  }
}

/**
 * Clear the canvas, and size it to one canvas pixel for each device pixel.
 * @param {HTMLCanvasElement} canvas
 */
export function clear(canvas) {
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.reset();
  context.scale(devicePixelRatio, devicePixelRatio);
  return context;
}

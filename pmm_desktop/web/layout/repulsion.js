// A many-body force for d3-force, several times faster than its own on large graphs: the tree lives in typed
// arrays, and the pull of distant cells is worked out once for each leaf, not once for each body.

/** @typedef {{x: number, y: number, vx: number, vy: number, fx?: number | null}} Body */

const LEAF = 8;
const THETA_SQUARED = 0.8;
/** The fields of a cell. Its subtree ends at the cell `NEXT`. */
const X = 0;
const Y = 1;
const SIZE = 2;
const FROM = 3;
const TO = 4;
const NEXT = 5;
const FIELDS = 6;

/**
 * @param {Body[]} bodies
 * @param {number} strength
 * @returns {(alpha: number) => void}
 */
export function repulsion(bodies, strength) {
  const count = bodies.length;
  const order = Uint32Array.from(bodies.keys());
  const [xs, ys] = [new Float64Array(count), new Float64Array(count)];
  const cells = new Float64Array((2 * count + 1) * FIELDS);
  let end = 0;

  /**
   * @param {number} from
   * @param {number} to
   */
  function build(from, to) {
    const cell = end;
    end += FIELDS;
    let [left, right, top, bottom, x, y] = [Infinity, -Infinity, Infinity, -Infinity, 0, 0];
    for (let i = from; i < to; i++) {
      if (xs[i] < left) left = xs[i];
      if (xs[i] > right) right = xs[i];
      if (ys[i] < top) top = ys[i];
      if (ys[i] > bottom) bottom = ys[i];
      x += xs[i];
      y += ys[i];
    }
    cells[cell + X] = x / (to - from);
    cells[cell + Y] = y / (to - from);
    cells[cell + SIZE] = Math.max(right - left, bottom - top);
    cells[cell + FROM] = from;
    cells[cell + TO] = to;
    if (to - from > LEAF) {
      const split =
        right - left > bottom - top
          ? partition(xs, cells[cell + X], from, to)
          : partition(ys, cells[cell + Y], from, to);
      const middle = split > from && split < to ? split : (from + to) >> 1;
      build(from, middle);
      build(middle, to);
    }
    cells[cell + NEXT] = end;
  }

  /**
   * @param {Float64Array} values
   * @param {number} pivot
   * @param {number} from
   * @param {number} to
   */
  function partition(values, pivot, from, to) {
    let split = from;
    for (let i = from; i < to; i++) {
      if (values[i] >= pivot) continue;
      swap(xs, i, split);
      swap(ys, i, split);
      swap(order, i, split++);
    }
    return split;
  }

  /**
   * @param {number} leaf
   * @param {number} scale
   */
  function push(leaf, scale) {
    const from = cells[leaf + FROM];
    const to = cells[leaf + TO];
    let farX = 0;
    let farY = 0;
    for (let cell = 0; cell < end; ) {
      const dx = cells[leaf + X] - cells[cell + X];
      const dy = cells[leaf + Y] - cells[cell + Y];
      const squared = dx * dx + dy * dy;
      const size = cells[cell + SIZE] + cells[leaf + SIZE];
      const next = cells[cell + NEXT];
      if (size * size < THETA_SQUARED * squared) {
        const force = (cells[cell + TO] - cells[cell + FROM]) / squared;
        farX += dx * force;
        farY += dy * force;
        cell = next;
      } else {
        if (next === cell + FIELDS) pushNear(from, to, cells[cell + FROM], cells[cell + TO], scale);
        cell += FIELDS;
      }
    }
    for (let i = from; i < to; i++) {
      bodies[order[i]].vx += farX * scale;
      bodies[order[i]].vy += farY * scale;
    }
  }

  /** @type {(from: number, to: number, otherFrom: number, otherTo: number, scale: number) => void} */
  function pushNear(from, to, otherFrom, otherTo, scale) {
    for (let i = from; i < to; i++) {
      let x = 0;
      let y = 0;
      for (let j = otherFrom; j < otherTo; j++) {
        const dx = xs[i] - xs[j];
        const dy = ys[i] - ys[j];
        const force = 1 / (dx * dx + dy * dy + 25);
        x += dx * force;
        y += dy * force;
      }
      bodies[order[i]].vx += x * scale;
      bodies[order[i]].vy += y * scale;
    }
  }

  return (alpha) => {
    for (let i = 0; i < count; i++) {
      xs[i] = bodies[order[i]].x;
      ys[i] = bodies[order[i]].y;
    }
    end = 0;
    build(0, count);
    for (let cell = 0; cell < end; cell += FIELDS) {
      if (cells[cell + NEXT] === cell + FIELDS) push(cell, strength * alpha);
    }
  };
}

/**
 * @param {Float64Array | Uint32Array} values
 * @param {number} i
 * @param {number} j
 */
function swap(values, i, j) {
  const held = values[i];
  values[i] = values[j];
  values[j] = held;
}

// A shape for each group, so that colour is never the only cue. All have about the area of a unit circle.

/** @typedef {[number, number][]} Outline */

/**
 * @param {number} corners
 * @param {number[]} radii Taken in turn.
 * @returns {Outline}
 */
function regular(corners, ...radii) {
  return Array.from({ length: corners }, (_, corner) => {
    const [angle, radius] = [(2 * Math.PI * corner) / corners, radii[corner % radii.length]];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
}

/**
 * @param {number[]} quarter The x and y of each corner in one quadrant, which is turned to fill the others.
 * @returns {Outline}
 */
function fourfold(...quarter) {
  /** @type {Outline} */
  let corners = quarter.flatMap((x, at) => (at % 2 ? [] : [[x, quarter[at + 1]]]));
  return [0, 1, 2, 3].flatMap(() => {
    corners = corners.map(([x, y]) => [-y, x]);
    return corners;
  });
}

/** @type {Record<string, Outline | undefined>} */
const OUTLINES = {
  square: fourfold(0.88, 0.62, 0.62, 0.88),
  page: fourfold(1, 1).map(([x, y]) => [x * 0.66, y * 0.92]),
  diamond: regular(4, 1.2),
  triangle: regular(3, 1.35),
  wedge: regular(3, -1.35),
  pentagon: regular(5, 1.14),
  hexagon: regular(6, 1.1),
  star: regular(10, 1.35, 0.78),
  cross: fourfold(1.08, -0.44, 1.08, 0.44, 0.44, 0.44),
};

/**
 * @param {Pick<CanvasPath, "moveTo" | "lineTo" | "arc" | "closePath">} path
 * @param {string} shape
 * @param {number} x
 * @param {number} y
 * @param {number} radius
 */
export function trace(path, shape, x, y, radius) {
  const outline = OUTLINES[shape];
  if (outline) {
    path.moveTo(x + outline[0][0] * radius, y + outline[0][1] * radius);
    for (const [dx, dy] of outline) path.lineTo(x + dx * radius, y + dy * radius);
    path.closePath();
  } else {
    path.moveTo(x + radius, y);
    path.arc(x, y, radius, 0, 2 * Math.PI);
  }
}

// One node in the middle, and its neighbours in an arc on either side with a line each, so that all names have room.

/** @import { Node } from "../scene.js" */
/** @import { Place } from "./orbit.js" */

/** The least line spacing that keeps two labels apart, and the most that still looks like one list. */
const TIGHTEST = 15;
const LOOSEST = 44;
/** An arc is this share of the view's width from the middle, which leaves most of it for the names. */
const REACH = 0.15;
/** An arc's ends curve in by this share of its reach. */
const BEND = 0.35;
/** The `room` that keeps a node inside a line that is one pixel high. */
const ROOM_PER_PIXEL = 3.2;

/**
 * Return each node's place in the fan, in pixels of the view. Lines that don't fit go on above and below the view.
 * @param {Place[]} homes By node index.
 * @param {Node} centre
 * @param {Node[]} neighbours In the order in which they are to be read.
 * @param {{width: number, height: number}} view
 * @returns {Place[]}
 */
export function fan(homes, centre, neighbours, { width, height }) {
  const origin = homes[centre.index];
  const places = [...homes];
  const onTheLeft = Math.floor(neighbours.length / 2);
  const pitch = Math.max(TIGHTEST, Math.min(LOOSEST, height / (neighbours.length - onTheLeft)));
  neighbours.forEach((node, at) => {
    const [side, line, lines] =
      at < onTheLeft ? [-1, at, onTheLeft] : [1, at - onTheLeft, neighbours.length - onTheLeft];
    const down = (line - (lines - 1) / 2) * pitch;
    const across = REACH * width * (1 - BEND * ((2 * down) / Math.max(height, lines * pitch)) ** 2);
    places[node.index] = { x: origin.x + side * across, y: origin.y + down, room: pitch * ROOM_PER_PIXEL };
  });
  return places;
}

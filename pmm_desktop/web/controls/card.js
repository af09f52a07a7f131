// The card of the focused node.

import { button, byId, fill, make, segmented } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** @type {[string, number][]} */
const DEPTHS = [
  ["All", 0],
  ["1 hop", 1],
  ["2", 2],
  ["3", 3],
];

/**
 * @typedef {object} Actions
 * @property {number} depth
 * @property {((depth: number) => void) | null} setDepth
 * @property {(() => void) | null} open
 * @property {() => void} close
 */

/**
 * @param {Child[] | null} words Null for no card.
 * @param {Actions} actions
 */
export function showCard(words, { depth, setDepth, open, close }) {
  const card = byId("card");
  if (!words && card.contains(document.activeElement)) byId("overlay").focus();
  card.hidden = !words;
  if (!words) return;
  const depths = setDepth && segmented(DEPTHS, depth, setDepth);
  if (depths) depths.title = "Show only the neighbourhood of this one";
  const actions = [open && button("button", open, null, "Open"), depths, button("button", close, null, "Close")];
  fill(card, make("div.words", ...words), make("div.actions", ...actions));
}

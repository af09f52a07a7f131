// The tooltip beside the pointer.

import { byId, fill } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** The tooltip's distance from the pointer, in pixels. */
const OFFSET = 14;

export function hideTooltip() {
  showTooltip(null, [0, 0], false);
}

/** A pinned tooltip stays while the pointer moves, so that its buttons can be reached. */
export function isTooltipPinned() {
  return byId("tooltip").classList.contains("pinned");
}

/**
 * @param {Child[] | null} content
 * @param {number[]} at
 * @param {boolean} isPinned
 */
export function showTooltip(content, [x, y], isPinned) {
  const tooltip = byId("tooltip");
  tooltip.hidden = !content;
  tooltip.classList.toggle("pinned", isPinned);
  if (!content) return;
  Object.assign(fill(tooltip, ...content).style, { left: "0", top: "0" });
  const { clientWidth, clientHeight } = byId("stage");
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = x + OFFSET + width < clientWidth ? x + OFFSET : Math.max(0, x - OFFSET - width);
  const top = Math.max(0, Math.min(y + OFFSET, clientHeight - height - 4));
  Object.assign(tooltip.style, { left: `${left}px`, top: `${top}px` });
}

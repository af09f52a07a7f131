// Reads the theme's colours from style.css, where the controls use them too.

import { hcl } from "../d3.js";

/** @typedef {ReturnType<typeof readPalette>} Palette */

export function readPalette() {
  const style = getComputedStyle(document.documentElement);
  const [ground, text, quiet, line, accent, added, removed] = [
    "ground",
    "text",
    "quiet",
    "line",
    "accent",
    "added",
    "removed",
  ].map((name) => style.getPropertyValue(`--${name}`).trim());
  const isDark = document.documentElement.dataset.theme === "dark";
  /**
   * Return a vault colour, made light or dark enough to be seen on the theme's background.
   * @param {string} color
   */
  function ink(color) {
    if (!color) return line;
    const shade = hcl(color);
    shade.l = isDark ? Math.max(shade.l, 55) : shade.l > 92 ? 32 : Math.min(shade.l - 8, 68);
    return shade.formatHex();
  }
  return { ground, text, quiet, line, accent, added, removed, ink, font: style.fontFamily };
}

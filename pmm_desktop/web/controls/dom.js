// Elements are only ever built, never parsed from markup, so vault text stays text.

import { path } from "../d3.js";
import { trace } from "../draw/shapes.js";

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 */
export function byId(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/**
 * @param {string} description A tag and its classes, as in "p.quiet".
 * @param {Child[]} children
 */
export function make(description, ...children) {
  const [tag, ...classes] = description.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  return fill(element, ...children);
}

/**
 * Replace an element's children. If a child had the focus, the child now in its position gets it.
 * @template {Element} T
 * @param {T} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  const controls = () => [...element.querySelectorAll("button, select")];
  const focused = element.contains(document.activeElement)
    ? controls().indexOf(/** @type {Element} */ (document.activeElement))
    : -1;
  element.replaceChildren(...children.filter((child) => typeof child === "string" || child instanceof Node));
  if (focused >= 0) /** @type {HTMLElement | undefined} */ (controls()[focused] ?? controls().at(-1))?.focus();
  return element;
}

/**
 * @param {string} description
 * @param {() => void} onClick
 * @param {boolean | null} isPressed Null for a button that is not a toggle.
 * @param {Child[]} children
 */
export function button(description, onClick, isPressed, ...children) {
  const element = make(description, ...children);
  if (isPressed !== null) element.ariaPressed = String(isPressed);
  element.addEventListener("click", onClick);
  return element;
}

/**
 * @param {[string, number][]} options
 * @param {number} chosen
 * @param {(value: number) => void} choose
 */
export function segmented(options, chosen, choose) {
  return make(
    "span.segmented",
    ...options.map(([label, value]) => button("button", () => choose(value), value === chosen, label)),
  );
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  return fill(element, ...children);
}

/**
 * @param {string} shape
 * @param {string} color
 */
export function swatch(shape, color) {
  const outline = path();
  trace(outline, shape, 5, 5, 4.4);
  return svg("svg", { width: 10, height: 10 }, svg("path", { d: outline.toString(), fill: color }));
}

// The legend, which is also the filters: nodes above the graph, and lines below it.

import { PENS } from "../draw/edges.js";
import { figure } from "../words.js";
import { button, byId, fill, make, segmented, svg, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Filters } from "../visibility.js" */
/** @import { Child } from "./dom.js" */
/** @typedef {(patch: Partial<Filters>) => void} Filter */
/** @typedef {(picture: Picture, filter: Filter) => {above: Child[], below: Child[]}} Legend */

const SUBJECT_GROUPS = ["kind:project", "kind:topic", "person", "tool"];
/** @type {[string, number][]} */
const LEAST_WEIGHTS = [
  ["All", 1],
  ["2×", 2],
  ["3×", 3],
  ["5×", 5],
];
const TRENDS = { heating: "Heating up", fading: "Fading" };

/**
 * @param {Picture} picture
 * @param {Filter} filter
 */
export function showLegend(picture, filter) {
  const { view, nodes } = picture.scene;
  const legend = view.hasSessions ? ofAttention : view.hasRegions ? ofSubjects : ofLinks;
  const { above, below } = nodes.length ? legend(picture, filter) : { above: [], below: [] };
  fill(byId("groups"), ...above);
  fill(byId("kinds"), ...below);
}

/** @type {Legend} */
function ofLinks(picture, filter) {
  const { scene, filters } = picture;
  const hulls = scene.hulls.length > 0 && toggle("hulls", "Clusters", filters, filter);
  return {
    above: groupChips(
      picture,
      filter,
      scene.groups.map(({ id }) => id),
      true,
    ),
    below: [
      ...kindChips(picture, filter),
      hulls,
      scene.sections.length > 1 && sections(scene.sections, filters, filter),
    ],
  };
}

/**
 * The legend of the view by subject. Nodes take their region's colour, so only their shapes are listed.
 * @type {Legend}
 */
function ofSubjects(picture, filter) {
  const held = picture.scene.groups.map(({ id }) => id).filter((id) => ![...SUBJECT_GROUPS, "kind:rest"].includes(id));
  return { above: groupChips(picture, filter, SUBJECT_GROUPS, true), below: groupChips(picture, filter, held, false) };
}

/**
 * The legend of the attention map. Groups that are subjects are left out, since the map labels them itself.
 * @type {Legend}
 */
function ofAttention(picture, filter) {
  const { scene, filters, palette } = picture;
  const pockets = scene.groups.map(({ id }) => id).filter((id) => !id.startsWith("subject:"));
  const weights = segmented(LEAST_WEIGHTS, filters.leastWeight, (leastWeight) => filter({ leastWeight }));
  weights.title = "Show the lines of files that shared at least this many sessions";
  const trends = Object.entries(TRENDS).map(([id, label]) =>
    make("span.chip.quiet", stroke(PENS[id], palette.line), label),
  );
  return {
    above: [...groupChips(picture, filter, pockets, true), toggle("untouched", "Untouched files", filters, filter)],
    below: [weights, ...kindChips(picture, filter), ...trends],
  };
}

/** @type {(picture: Picture, filter: Filter, ids: string[], hasColors: boolean) => Child[]} */
function groupChips({ scene, visible, palette, filters }, filter, ids, hasColors) {
  return ids.map((id) => {
    const index = scene.groups.findIndex((group) => group.id === id);
    if (!scene.usedGroups.has(index)) return null;
    const { label, shape, color } = scene.groups[index];
    const parts = [
      swatch(shape, palette.ink(hasColors ? color : "")),
      label,
      make("span.quiet", figure(visible.groupCounts[index])),
    ];
    return chip(id, filters.hiddenGroups, (hiddenGroups) => filter({ hiddenGroups }), parts);
  });
}

/** @type {(picture: Picture, filter: Filter) => Child[]} */
function kindChips({ scene, palette, filters }, filter) {
  return scene.kinds
    .filter((_, index) => scene.usedKinds.has(index))
    .map(({ id, label, color }) => {
      const parts = [stroke(PENS[id] ?? PENS.heating, palette.ink(color)), label];
      return chip(id, filters.hiddenKinds, (hiddenKinds) => filter({ hiddenKinds }), parts);
    });
}

/** @type {(id: string, hidden: string[], hide: (ids: string[]) => void, parts: Child[]) => HTMLElement} */
function chip(id, hidden, hide, parts) {
  const isShown = !hidden.includes(id);
  return button(
    "button.chip",
    () => hide(isShown ? [...hidden, id] : hidden.filter((other) => other !== id)),
    isShown,
    ...parts,
  );
}

/** @type {(key: "hulls" | "untouched", label: string, filters: Filters, filter: Filter) => HTMLElement} */
function toggle(key, label, filters, filter) {
  return button("button.chip", () => filter({ [key]: !filters[key] }), filters[key], label);
}

/**
 * @param {{alpha: number, width: number, dashes: number[]}} pen
 * @param {string} color
 */
function stroke({ alpha, width, dashes }, color) {
  const attributes = {
    stroke: color,
    "stroke-width": width * 1.6,
    "stroke-dasharray": dashes.join(" "),
    opacity: alpha + 0.3,
  };
  return svg("svg", { width: 14, height: 10 }, svg("path", { d: "M0 5H14", ...attributes }));
}

/**
 * @param {string[]} names
 * @param {Filters} filters
 * @param {Filter} filter
 */
function sections(names, filters, filter) {
  const select = document.createElement("select");
  select.ariaLabel = "Section";
  select.append(new Option("All sections", ""), ...names.map((name) => new Option(name, name)));
  select.value = filters.section;
  select.addEventListener("change", () => filter({ section: select.value }));
  return select;
}

// The legend, which is also the filters: nodes above the graph, and lines below it.

import { PENS } from "../draw/edges.js";
import { figure } from "../words.js";
import { button, byId, fill, make, segmented, svg, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Filters } from "../visibility.js" */

const SUBJECT_KINDS = ["kind:project", "kind:topic", "person", "tool"];

/**
 * @param {Picture} picture
 * @param {(patch: Partial<Filters>) => void} filter
 */
export function showLegend({ scene, visible, palette, filters }, filter) {
  /** @type {(key: "hiddenGroups" | "hiddenKinds", id: string, ...children: import("./dom.js").Child[]) => HTMLElement} */
  const chip = (key, id, ...children) => {
    const isShown = !filters[key].includes(id);
    const toggle = () =>
      filter({ [key]: isShown ? [...filters[key], id] : filters[key].filter((other) => other !== id) });
    return button("button.chip", toggle, isShown, ...children);
  };
  const groups = scene.groups.map(({ id, label, shape, color }, index) => {
    const number = make("span.quiet", figure(visible.groupCounts[index]));
    // The attention map has a group for each subject, and names those where they lie.
    const isListed = scene.usedGroups.has(index) && !id.startsWith("subject:") && id !== "kind:rest";
    const isInRegions = scene.view.hasRegions && !SUBJECT_KINDS.includes(id);
    return isListed && chip("hiddenGroups", id, swatch(shape, palette.ink(isInRegions ? "" : color)), label, number);
  });
  const kinds = scene.kinds.map(({ id, label, color }, index) => {
    return (
      scene.usedKinds.has(index) && chip("hiddenKinds", id, stroke(PENS[id] ?? PENS.heating, palette.ink(color)), label)
    );
  });

  if (!scene.nodes.length) {
    fill(byId("groups"));
    fill(byId("kinds"));
  } else if (scene.view.hasSessions) {
    const untouched = button(
      "button.chip",
      () => filter({ untouched: !filters.untouched }),
      filters.untouched,
      "Untouched files",
    );
    const weights = segmented(
      [
        ["All", 1],
        ["2×", 2],
        ["3×", 3],
        ["5×", 5],
      ],
      filters.leastWeight,
      (leastWeight) => filter({ leastWeight }),
    );
    weights.title = "Show the lines of files that shared at least this many sessions";
    const trends = [
      ["heating", "Heating up"],
      ["fading", "Fading"],
    ].map(([id, label]) => make("span.chip.quiet", stroke(PENS[id], palette.line), label));
    fill(byId("groups"), ...groups, untouched);
    fill(byId("kinds"), weights, ...kinds, ...trends);
  } else if (scene.view.hasRegions) {
    const isSubject = (/** @type {number} */ index) => SUBJECT_KINDS.includes(scene.groups[index].id);
    fill(byId("groups"), ...SUBJECT_KINDS.map((kind) => groups[scene.groups.findIndex(({ id }) => id === kind)]));
    fill(byId("kinds"), ...groups.filter((_, index) => !isSubject(index)));
  } else {
    const hulls = button("button.chip", () => filter({ hulls: !filters.hulls }), filters.hulls, "Clusters");
    fill(byId("groups"), ...groups);
    fill(
      byId("kinds"),
      ...kinds,
      scene.hulls.length > 0 && hulls,
      scene.sections.length > 1 && sections(scene.sections, filters, filter),
    );
  }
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
 * @param {(patch: Partial<Filters>) => void} filter
 */
function sections(names, filters, filter) {
  const select = document.createElement("select");
  select.ariaLabel = "Section";
  select.append(new Option("All sections", ""), ...names.map((name) => new Option(name, name)));
  select.value = filters.section;
  select.addEventListener("change", () => filter({ section: select.value }));
  return select;
}

// Small scenes, written by name.

import { Scene } from "../../pmm_desktop/web/scene.js";
import { defaultFilters, visibility } from "../../pmm_desktop/web/visibility.js";

export const OPEN = 1_000_000_000;
const ALWAYS = [0, OPEN];
const GROUPS = ["Files", "People", "Generated"];
const KINDS = ["link", "mention"];

/** A step for each of the first five days of March 2026, unless `dates` are given. */
export function sceneOf({ nodes, edges = [], dates = [1, 2, 3, 4, 5].map((day) => `2026-03-0${day}`), ...rest }) {
  const ids = Object.keys(nodes);
  const texts = ["", ...new Set(edges.flatMap(([, , { section } = {}]) => section ?? []))];
  return new Scene({
    key: "test",
    arrangement: "force",
    groups: GROUPS.map((label) => ({ id: label.toLowerCase(), label, hidden: label === "Generated" })),
    kinds: KINDS.map((id) => ({ id })),
    nodes: ids.map((id) => {
      const { group = "Files", presence = ALWAYS, date = "", sessions = [], region = "" } = nodes[id];
      return [id, id, GROUPS.indexOf(group), presence, "", date, sessions, region];
    }),
    edges: edges.map(([from, to, { kind = "link", presence = ALWAYS, section = "" } = {}]) => {
      return [ids.indexOf(from), ids.indexOf(to), KINDS.indexOf(kind), presence, 0, texts.indexOf(section)];
    }),
    steps: dates.map((date) => ["commit", date, "", 1, [], []]),
    texts,
    hulls: [],
    regions: [],
    evidence: [],
    ...rest,
  });
}

/** The filters and what is visible, at a moment and with some filters changed. */
export function seen(scene, { step = null, range = null, focus = "", lit = [], ...changed } = {}) {
  const filters = { ...defaultFilters(scene), ...changed };
  return { filters, visible: visibility(scene, { step, range, focus, lit }, filters) };
}

export function idsOf(nodes) {
  return nodes.map((node) => node.id);
}

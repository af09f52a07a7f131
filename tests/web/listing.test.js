import assert from "node:assert/strict";
import { test } from "node:test";
import { nodesNamed } from "../../pmm_desktop/web/finding.js";
import { listingOf } from "../../pmm_desktop/web/listing.js";
import { idsOf, OPEN, sceneOf, seen } from "./scenes.js";

const scene = sceneOf({
  nodes: {
    kiln: {},
    "old kiln": { presence: [0, 2] },
    "Émail kiln": {},
    glaze: { presence: [2, OPEN] },
    clay: {},
    report: { group: "Generated" },
  },
  edges: [
    ["glaze", "kiln", { presence: [2, OPEN] }],
    ["glaze", "clay", { presence: [2, OPEN], kind: "mention" }],
    ["kiln", "clay", { presence: [2, OPEN], kind: "mention" }],
    ["Émail kiln", "clay"],
  ],
});

function listed(moment, text = "", isLatest = false) {
  const { visible, filters } = seen(scene, moment);
  const search = { text, named: nodesNamed(scene, text), isLatest };
  const { title, nodes, reason } = listingOf(scene, visible, filters, scene.byId.get(moment.focus), search);
  return [title, ...idsOf(nodes), ...(reason ? [reason.text] : [])];
}

test("names are found whatever their case and accents, and those that begin so come first", () => {
  assert.deepEqual(idsOf(nodesNamed(scene, " KILN ")), ["kiln", "Émail kiln", "old kiln"]);
  assert.deepEqual(idsOf(nodesNamed(scene, "email")), ["Émail kiln"]);
});

test("a search is counted, and says why it shows fewer or none", () => {
  assert.deepEqual(listed({}, "clay"), ["1 match", "clay"]);
  assert.deepEqual(listed({}, "kiln"), ["2 matches, 1 hidden", "kiln", "Émail kiln", "“old kiln” went on 3 Mar 2026."]);
  assert.deepEqual(listed({}, "rep"), ["1 hidden match", "“report” is in Generated, which the legend hides."]);
  assert.deepEqual(listed({}, "zzz"), ["No match", "Nothing in this view has “zzz” in its name."]);
});

test("under a limit on hops the neighbours are listed, but a new search looks beyond it", () => {
  const narrowed = { focus: "glaze", depth: 1 };
  assert.deepEqual(listed(narrowed, "email"), ["2 neighbours", "clay", "kiln"]);
  assert.deepEqual(listed(narrowed, "email", true), ["1 match", "Émail kiln"]);
  assert.equal(listed({ focus: "glaze", depth: 2 })[0], "3 within 2 hops");
});

test("a step names what went and what came", () => {
  assert.deepEqual(listed({ step: 2 }), ["2 changes", "old kiln", "glaze"]);
  assert.deepEqual(listed({ step: 3 }), ["Nothing came or went"]);
});

test("a step is not said to change nothing where only the lit nodes are marked", () => {
  const { visible, filters } = seen(scene, { step: 2, lit: ["clay"] });
  assert.equal(listingOf(scene, visible, filters, undefined, { text: "", named: [], isLatest: false }), null);
});

test("a step's nodes are counted apart from its links, and mentions not at all", () => {
  const { added, removed, addedLinks, removedLinks } = seen(scene, { step: 2 }).visible.totals;
  assert.deepEqual([added, removed, addedLinks, removedLinks], [1, 1, 1, 0]);
});

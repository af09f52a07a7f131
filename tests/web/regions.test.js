import assert from "node:assert/strict";
import { test } from "node:test";
import { growthOf } from "../../pmm_desktop/web/regions.js";
import { OPEN, sceneOf, seen } from "./scenes.js";

const scene = sceneOf({
  arrangement: "regions",
  dates: ["2026-01-01", "2026-01-02", "2026-01-03", "2026-03-01"],
  regions: [{ id: "kiln", weight: 1 }],
  nodes: {
    kiln: { sessions: [0, 1, 2], date: "2026-01-03" },
    ...Object.fromEntries([0, 1, 2].map((step) => [`note ${step}`, { region: "kiln", presence: [step, OPEN] }])),
  },
});
const growthAt = (step) => growthOf(scene, seen(scene, { step }).visible, scene.byId.get("kiln"));

test("a region grows with its days and notes", () => {
  const [first, second, last] = [0, 1, 3].map(growthAt);
  assert.deepEqual([first.days, first.notes, second.days, second.notes, last.days], [1, 1, 2, 2, 3]);
  assert.ok(first.size < second.size && second.size < last.size);
});

test("a region fades while nobody works on it", () => {
  assert.equal(growthAt(2).liveliness, 1);
  assert.ok(growthAt(3).liveliness < 0.5);
});

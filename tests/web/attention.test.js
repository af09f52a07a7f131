import assert from "node:assert/strict";
import { test } from "node:test";
import { weeklyShares } from "../../pmm_desktop/web/controls/projects.js";
import { momentumAt } from "../../pmm_desktop/web/momentum.js";
import { defaultFilters } from "../../pmm_desktop/web/visibility.js";

test("a line heats up or fades by its share of the recent sessions", () => {
  const dates = ["2026-01-01", "2026-01-02", "2026-01-03", "2026-01-04", "2026-03-01", "2026-03-02"];
  const scene = { steps: dates.map((date) => ({ date })), evidence: [[[0, 1, 2]], [[4, 5]], [[0, 1, 4]]] };
  assert.deepEqual(
    [0, 1, 2].map((index) => momentumAt(scene, 5)({ index })),
    [
      { lifetime: 3, recent: 0, trend: "fading" },
      { lifetime: 2, recent: 2, trend: "heating" },
      { lifetime: 3, recent: 1, trend: "steady" },
    ],
  );
});

test("a shared session is split between its projects", () => {
  const [first, second] = weeklyShares([
    { dates: ["2026-03-02", "2026-03-08"] },
    { dates: ["2026-03-08", "2026-03-09"] },
  ]);
  assert.deepEqual(first.shares, [0.75, 0.25]);
  assert.deepEqual(second.shares, [0, 1]);
});

test("the line filter starts at All where 2× would leave little", () => {
  const startOf = (once, twice) => {
    const evidence = [...Array(once).fill([[0]]), ...Array(twice).fill([[0, 1]])];
    return defaultFilters({ groups: [], evidence }).leastWeight;
  };
  assert.deepEqual([startOf(30, 1), startOf(30, 8), startOf(0, 0)], [1, 2, 1]);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { fan } from "../../pmm_desktop/web/layout/fan.js";
import { repulsion } from "../../pmm_desktop/web/layout/repulsion.js";

test("the fast repulsion is close to the exact one", () => {
  const bodies = Array.from({ length: 800 }, (_, n) => ({ x: (n * 7919) % 1000, y: (n * n * 31) % 997, vx: 0, vy: 0 }));
  repulsion(bodies, 1)(1);
  let [wrong, whole] = [0, 0];
  for (const a of bodies) {
    const squared = (b) => (a.x - b.x) ** 2 + (a.y - b.y) ** 2 + 25;
    const push = (axis) => bodies.reduce((sum, b) => sum + (a[axis] - b[axis]) / squared(b), 0);
    wrong += Math.hypot(a.vx - push("x"), a.vy - push("y"));
    whole += Math.hypot(push("x"), push("y"));
  }
  assert.ok(wrong / whole < 0.1);
});

test("a fan gives each neighbour a line of its own, and keeps to the view while it can", () => {
  for (const count of [1, 2, 7, 52, 300]) {
    const [centre, ...neighbours] = Array.from({ length: count + 1 }, (_, index) => ({ index, x: 0, y: 0 }));
    const [middle, ...places] = fan([centre, ...neighbours], centre, neighbours, { width: 800, height: 390 });
    assert.equal(middle, centre);
    for (const side of Map.groupBy(places, ({ x }) => Math.sign(x)).values()) {
      assert.ok(side.slice(1).every(({ y }, at) => y - side[at].y > 14.99));
    }
    assert.equal(
      places.every(({ y }) => Math.abs(y) < 195),
      count < 300,
    );
  }
});

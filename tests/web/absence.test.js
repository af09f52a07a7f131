import assert from "node:assert/strict";
import { test } from "node:test";
import { whyEmpty, whyHidden } from "../../pmm_desktop/web/absence.js";
import { OPEN, sceneOf, seen } from "./scenes.js";

const scene = sceneOf({
  nodes: { early: { presence: [1, 3] }, late: { presence: [3, OPEN] }, Ana: { group: "People", presence: [1, OPEN] } },
  edges: [["early", "Ana", { section: "Studio", presence: [1, 3] }]],
});

/** The moment that follows when a remedy is taken. */
function remedied(moment, { filters, step }) {
  return { ...moment, ...(filters ?? { step }) };
}

for (const [id, moment, text] of [
  ["late", { step: 1 }, "“late” comes later, on 4 Mar 2026."],
  ["early", {}, "“early” went on 4 Mar 2026."],
  ["Ana", { hiddenGroups: ["people"] }, "“Ana” is in People, which the legend hides."],
  ["late", { section: "Studio" }, "“late” is outside the section “Studio”."],
]) {
  test(`${text} The remedy brings it back.`, () => {
    const [node, { visible, filters }] = [scene.byId.get(id), seen(scene, moment)];
    const reason = whyHidden(scene, node, visible.step, filters);
    assert.deepEqual([visible.nodes[node.index], reason.text], [0, text]);
    assert.ok(seen(scene, remedied(moment, reason.remedy)).visible.nodes[node.index]);
  });
}

for (const [shown, moment, text] of [
  [scene, { step: 0 }, "There was nothing here on 1 Mar 2026."],
  [scene, { hiddenGroups: ["people", "files"] }, "The legend hides all that there is."],
  [scene, { section: "Studio" }, "The legend hides all that there is."],
  [scene, { step: 1, focus: "late", depth: 1 }, "“late” comes later, on 4 Mar 2026."],
  [sceneOf({ nodes: { early: { presence: [1, 3] } } }), {}, "All that was here has gone."],
]) {
  test(`${text} The remedy fills the canvas.`, () => {
    const reasonAt = (at) =>
      whyEmpty(shown, seen(shown, at).visible, seen(shown, at).filters, shown.byId.get(at.focus));
    assert.equal(reasonAt(moment).text, text);
    assert.equal(reasonAt(remedied(moment, reasonAt(moment).remedy)), null);
  });
}

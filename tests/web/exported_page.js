// A reader's visit to an exported page. tests/graph/test_browsers.py makes the page, and runs this for each browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { DESKTOP, PHONE, Visit } from "./browser.js";

const [file, program] = process.argv.slice(2);
const KILN = "subject:solarkiln";

async function visiting(context, viewport) {
  const visit = await Visit.to(file, program, viewport);
  context.after(() => visit.browser.close());
  await visit.until();
  return visit;
}

test("by keyboard alone", async (context) => {
  const visit = await visiting(context, DESKTOP);
  assert.match(await visit.text("masthead"), /memory \(OpenClaw\), as of 27\sApril\s2026.*Each circle is a project/s);
  await visit.tabTo("#help");
  await visit.keys("Enter");
  await visit.until("guide.matches(':popover-open')");
  await visit.keys("Escape");

  await visit.tabTo("#overlay");
  await visit.keys("ArrowRight");
  await visit.until("graph.focus?.holds");
  await visit.keys("n");
  await visit.until("graph.focus?.region");
  assert.doesNotMatch(await visit.text("card"), /Open/);

  await visit.tabTo("#views button:last-child", true);
  await visit.keys("Enter");
  await visit.until("graph.shown.scene.arrangement === 'force'");
  await visit.tabTo("#find");
  await visit.page.keyboard.type("clays\n");
  await visit.until("graph.focus?.id === 'field-guide/clays.md'");
  await visit.keys("Escape");
  await visit.until("graph.state.find === '' && graph.focus");
  await visit.tabTo("#card .segmented :nth-child(2)");
  await visit.keys("Enter");
  await visit.until("graph.shown.hub");
  await visit.keys("Escape");

  await visit.tabTo("#step");
  await visit.keys("ArrowLeft");
  await visit.until("graph.state.step === graph.shown.scene.lastStep");
  await visit.keys("Home", "ArrowRight");
  await visit.until("graph.state.step === 1");
  await visit.tabTo("#rows button", true);
  await visit.keys("Enter");
  await visit.until("card.innerText.includes('Added on')");
  assert.deepEqual(visit.errors, []);
});

test("by touch, on a phone", async (context) => {
  const visit = await visiting(context, PHONE);
  const overflowing =
    "[...document.querySelectorAll('body > *')].filter((part) => part.getBoundingClientRect().right > innerWidth)";
  assert.equal(await visit.value(`${overflowing}.length`), 0);
  const thumb = program.includes("firefox") && "getComputedStyle(step, '::-moz-range-thumb').backgroundColor";
  if (thumb) assert.equal(await visit.value(thumb), await visit.value("getComputedStyle(help).color"));

  await visit.tap(visit.pointOf(KILN));
  await visit.until(`[graph.focus?.id, graph.focus?.region].includes("${KILN}")`);
  await visit.tap(visit.placeOf("#card .actions button"));
  await visit.until("!graph.focus");

  const [x, y] = await visit.placeOf("#stage");
  const start = await visit.value("({ ...graph.camera.transform })");
  await visit.swipe({ from: [x, y], to: [x + 60, y] });
  await visit.until(`Math.abs(graph.camera.transform.x - ${start.x + 60}) < 2`);
  await visit.swipe({ from: [x - 40, y], to: [x - 80, y] }, { from: [x + 40, y], to: [x + 80, y] });
  await visit.until(`Math.abs(graph.camera.transform.k / ${start.k} - 2) < 0.1`);

  await visit.swipe({ from: await visit.placeOf("#step", 0.97), to: await visit.placeOf("#step", 0.01) });
  await visit.until("graph.state.step === 0");
  await visit.swipe({ from: await visit.placeOf("#histogram", 0.2), to: await visit.placeOf("#histogram", 0.99) });
  await visit.until("graph.state.range?.[1] === graph.shown.scene.lastStep");
  await visit.tap(visit.placeOf("#list-title"));
  await visit.until("graph.list.isOpen");
  await visit.tap(visit.placeOf("#rows button"));
  await visit.until("card.innerText.includes('Added on')");
  assert.deepEqual(visit.errors, []);
});

// Puts the page together.

import { byId } from "./controls/dom.js";
import { setUpMasthead } from "./controls/masthead.js";
import { Graph } from "./graph.js";
import { connect } from "./host.js";
import { listenToKeys, listenToPointer } from "./input.js";

const ZOOM_STEP = 1.4;

/** @type {Record<import("./host.js").Command, () => void>} */
const commands = {
  fit: () => graph.fit(false),
  zoomIn: () => graph.camera.zoomBy(ZOOM_STEP),
  zoomOut: () => graph.camera.zoomBy(1 / ZOOM_STEP),
  play: () => graph.slider.togglePlay(),
  back: () => graph.slider.stepBy(-1),
  forward: () => graph.slider.stepBy(1),
  nextMatch: () => graph.focusNext(1),
  previousMatch: () => graph.focusNext(-1),
  takeKeyboard: () => byId("overlay").focus(),
  arrange: () => graph.arrangeAfresh(),
};
/** @param {import("./host.js").Command} command */
const obey = (command) => commands[command]();

// Labels are measured once, so the typeface must be there before the first is drawn.
const fonts = ["400", "600"].map((weight) => document.fonts.load(`${weight} 1em Inter`));
const [host] = await Promise.all([connect((patch) => graph.update(patch), obey), Promise.allSettled(fonts)]);
const graph = new Graph(host);
listenToPointer(byId("overlay"), graph);
listenToKeys(byId("overlay"), graph, obey);
new ResizeObserver(() => graph.resized()).observe(byId("stage"));
byId("fit").addEventListener("click", commands.fit);
byId("zoom-in").addEventListener("click", commands.zoomIn);
byId("zoom-out").addEventListener("click", commands.zoomOut);
if (host.exported) setUpMasthead(host.exported, graph);

// For the console, and for the tests and benchmarks that drive the real page.
Object.assign(window, { graph });
document.body.style.visibility = "hidden";
host.bridge.ready();

// Puts the page together.

import { byId } from "./controls/dom.js";
import { Graph } from "./graph.js";
import { connect } from "./host.js";
import { listen } from "./input.js";

/** @type {Record<import("./host.js").Command, () => void>} */
const commands = {
  fit: () => graph.fit(false),
  zoomIn: () => graph.camera.zoomBy(1.4),
  zoomOut: () => graph.camera.zoomBy(1 / 1.4),
  play: () => graph.slider.togglePlay(),
  back: () => graph.slider.go(graph.slider.step - 1),
  forward: () => graph.slider.go(graph.slider.step + 1),
  nextMatch: () => graph.nextMatch(),
  takeKeyboard: () => byId("overlay").focus(),
  arrange: () => graph.arrangeAfresh(),
};
/** @param {import("./host.js").Command} command */
const obey = (command) => commands[command]();

const host = await connect((patch) => graph.update(patch), obey);
const graph = new Graph(host);
listen(byId("overlay"), graph, obey);
new ResizeObserver(() => graph.resized()).observe(byId("stage"));
byId("fit").addEventListener("click", commands.fit);
byId("zoom-in").addEventListener("click", commands.zoomIn);
byId("zoom-out").addEventListener("click", commands.zoomOut);

// The window has a title and a find box of its own.
const find = /** @type {HTMLInputElement} */ (byId("find"));
byId("masthead").hidden = host.isWindow;
find.addEventListener("input", () => graph.update({ find: find.value, focus: "" }));
find.addEventListener("keydown", ({ key }) => key === "Enter" && graph.nextMatch());

// For the console, and for the tests and benchmarks that drive the real page.
Object.assign(window, { graph });
document.body.style.visibility = "hidden";
host.bridge.ready();

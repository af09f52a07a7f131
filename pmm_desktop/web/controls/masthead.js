// The head of an exported page: whose memory it is and of when, its views, a find box, and how to read it.
// The window has all of these in its own frame.

import { VIEWS } from "../views.js";
import { byId, fill, make, segmented } from "./dom.js";

/** @import { Graph } from "../graph.js" */
/** @import { Export } from "../host.js" */
/** @import { Scene } from "../scene.js" */

/**
 * @param {Export} exported
 * @param {Graph} graph
 */
export function setUpMasthead({ name, agent, day }, graph) {
  const date = day && new Date(day).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
  byId("masthead").hidden = false;
  byId("title").textContent = name;
  byId("origin").textContent =
    `${agent ? `An AI agent’s memory (${agent})` : "A folder of notes"}${date && `, as of ${date.replaceAll(" ", "\u00a0")}`}`;
  const find = /** @type {HTMLInputElement} */ (byId("find"));
  find.addEventListener("input", () => graph.update({ find: find.value }));
  find.addEventListener("keydown", ({ key, shiftKey }) => key === "Enter" && graph.focusNext(shiftKey ? -1 : 1));
}

/**
 * @param {Export} exported
 * @param {Graph} graph
 * @param {Scene} scene The scene that is shown.
 */
export function showViews({ scenes }, graph, scene) {
  /** @type {[string, number][]} */
  const options = scenes.map(({ arrangement }, index) => [VIEWS[arrangement].name, index + 1]);
  const show = (/** @type {number} */ number) => graph.update({ scene: number, focus: "" });
  fill(byId("views"), options.length > 1 && segmented(options, graph.shownNumber, show));
  const [lead, ...rest] = scene.view.guide;
  const time = scene.steps.length > 1 ? [scene.view.guideToTime] : [];
  byId("lead").textContent = lead;
  fill(byId("reading"), ...[lead, ...rest, ...time].map((text) => make("p", text)));
}

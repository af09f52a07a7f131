// Handles the mouse, touch and the keyboard on the graph.

import { aboutChange, aboutEdge, aboutJournals, aboutNode } from "./controls/about.js";
import { hideTooltip, isTooltipPinned, showTooltip } from "./controls/tooltip.js";
import { drag, pointer, select } from "./d3.js";
import { edgeAt, nodeAt, nodeTowards, SLOP } from "./picking.js";
import { openness } from "./regions.js";

/** @import { Graph } from "./graph.js" */

/** @type {Record<string, number[] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, import("./host.js").Command | undefined>} */
const COMMANDS = {
  "+": "zoomIn",
  "=": "zoomIn",
  "-": "zoomOut",
  0: "fit",
  " ": "play",
  ",": "back",
  ".": "forward",
  n: "nextMatch",
  p: "previousMatch",
};

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Graph} graph
 */
export function listenToPointer(canvas, graph) {
  const { camera, arranger, host } = graph;
  // Not every browser says whether a click came from a finger.
  let isFinger = false;
  const slop = () => (isFinger ? SLOP.finger : SLOP.mouse);
  /** @param {Event} event */
  const pointOf = (event) => camera.invert(pointer(event, canvas));
  /** @param {Event} event */
  const nodeUnder = (event) =>
    graph.shown && nodeAt(graph.shown.scene, graph.shown.visible, pointOf(event), camera.transform.k, slop());
  /** @param {Event} event */
  const edgeUnder = (event) => {
    if (!graph.shown || graph.shown.scene.view.hasRegions) return null;
    const { emphasis } = graph.renderer;
    const edges = emphasis?.dims ? emphasis.edges : graph.shown.scene.edges;
    return edgeAt(edges, graph.shown.visible, pointOf(event), camera.transform.k, SLOP.mouse);
  };

  canvas.addEventListener("pointerdown", ({ pointerType }) => {
    isFinger = pointerType === "touch";
  });
  canvas.addEventListener("pointermove", (event) => {
    const { shown } = graph;
    isFinger = event.pointerType === "touch";
    if (!shown || isFinger || isTooltipPinned()) return;
    const under = event.buttons ? null : nodeUnder(event);
    const node = under?.holds && openness(shown.scene, under, camera.transform.k) > 0.5 ? null : under;
    const edge = event.buttons || node ? null : edgeUnder(event);
    canvas.style.cursor = node || (edge && shown.scene.view.hasSessions) ? "pointer" : "";
    const words = node
      ? [...aboutNode(shown, node), aboutChange(shown, node)]
      : edge && [...aboutEdge(shown, edge), !host.exported && aboutJournals(shown, edge, null)];
    showTooltip(words, pointer(event, canvas), false);
    graph.hover(node);
  });
  canvas.addEventListener("pointerleave", () => {
    if (!isTooltipPinned()) hideTooltip();
    graph.hover(null);
  });
  canvas.addEventListener("click", (event) => {
    const { shown } = graph;
    const [node, edge, wasPinned] = [nodeUnder(event), edgeUnder(event), isTooltipPinned()];
    hideTooltip();
    if (node) graph.click(node);
    else if (edge && shown?.scene.view.hasSessions) {
      const journals = !host.exported && aboutJournals(shown, edge, host.bridge.openFile);
      showTooltip([...aboutEdge(shown, edge), journals], pointer(event, canvas), true);
    } else if (!wasPinned) graph.letGo();
  });

  // A finger always pans: it would seldom find a place with no node under it.
  const dragging = drag()
    .touchable(false)
    .clickDistance(4)
    .subject(({ sourceEvent }) => (graph.canDrag ? nodeUnder(sourceEvent) : null))
    .on("drag", ({ subject, sourceEvent }) => {
      if (!arranger.isHolding) arranger.grab(subject);
      camera.isFitted = false;
      arranger.hold(pointOf(sourceEvent));
    })
    .on("end", () => arranger.isHolding && arranger.hold(null));
  // Dragging must hear of a press before zooming does, which would take it for the start of a pan.
  select(/** @type {Element} */ (canvas)).call(dragging);
  camera.attach();
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Graph} graph
 * @param {(command: import("./host.js").Command) => void} obey
 */
export function listenToKeys(canvas, graph, obey) {
  canvas.addEventListener("keydown", (event) => {
    if (!graph.shown || event.ctrlKey || event.metaKey || event.altKey) return;
    const { scene, visible } = graph.shown;
    const [direction, command, focus] = [DIRECTIONS[event.key], COMMANDS[event.key], graph.focus];
    if (direction) {
      const nodes = scene.byImportance.filter(
        (node) => visible.nodes[node.index] && node.region === (focus?.region ?? ""),
      );
      const next = focus ? nodeTowards(nodes, focus, direction) : nodes[0];
      if (next) graph.change({ focus: next.id });
    } else if (command) obey(command);
    else if (event.key === "Enter" && focus) graph.open(focus);
    else return;
    event.preventDefault();
  });
  addEventListener("keydown", ({ key, target }) => {
    // In a find box or over the guide, Escape belongs to those.
    const isTaken =
      (target instanceof HTMLInputElement && target.type === "search" && target.value) ||
      document.querySelector(":popover-open");
    if (key === "Escape" && !isTaken) graph.letGo();
  });
}

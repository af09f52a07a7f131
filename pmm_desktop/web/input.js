// The pointer and the keyboard on the graph.

import { aboutEdge, aboutNode, hideTooltip, isTooltipPinned, showTooltip } from "./controls/details.js";
import { drag, pointer, select } from "./d3.js";
import { edgeAt, nodeAt, nodeTowards } from "./picking.js";
import { openness } from "./regions.js";

/** @import { Graph } from "./graph.js" */

/** @type {Record<string, number[] | undefined>} */
const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, import("./host.js").Command | undefined>} */
const COMMANDS = { "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", " ": "play", ",": "back", ".": "forward" };

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Graph} graph
 * @param {(command: import("./host.js").Command) => void} obey
 */
export function listen(canvas, graph, obey) {
  const { camera, arranger } = graph;
  /** @param {Event} event */
  const pointOf = (event) => camera.invert(pointer(event, canvas));
  /** @param {Event} event */
  const nodeUnder = (event) =>
    graph.shown && nodeAt(graph.shown.scene, graph.shown.visible, pointOf(event), camera.transform.k);
  /** @param {Event} event */
  const edgeUnder = (event) =>
    graph.shown &&
    edgeAt(
      graph.shown.scene.view.hasRegions ? [] : (graph.renderer.emphasis?.edges ?? graph.shown.scene.edges),
      graph.shown.visible,
      pointOf(event),
      camera.transform.k,
    );

  canvas.addEventListener("pointermove", (event) => {
    if (!graph.shown || isTooltipPinned()) return;
    const under = event.buttons ? null : nodeUnder(event);
    const node = under?.holds && openness(graph.shown.scene, under, camera.transform.k) > 0.5 ? null : under;
    const edge = event.buttons || node ? null : edgeUnder(event);
    canvas.style.cursor = node || (edge && graph.shown.scene.view.hasSessions) ? "pointer" : "";
    showTooltip(
      node ? aboutNode(graph.shown, node) : edge && aboutEdge(graph.shown, edge, null),
      pointer(event, canvas),
      false,
    );
    graph.hover(node);
  });
  canvas.addEventListener("pointerleave", () => {
    if (!isTooltipPinned()) hideTooltip();
    graph.hover(null);
  });
  canvas.addEventListener("click", (event) => {
    const [node, edge, wasPinned] = [nodeUnder(event), edgeUnder(event), isTooltipPinned()];
    hideTooltip();
    if (node) graph.click(node);
    else if (edge && graph.shown?.scene.view.hasSessions && graph.host.isWindow) {
      showTooltip(aboutEdge(graph.shown, edge, graph.host.bridge.openFile), pointer(event, canvas), true);
    } else if (!wasPinned) graph.letGo();
  });

  const dragging = drag()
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
  addEventListener("keydown", (event) => event.key === "Escape" && graph.letGo());
}

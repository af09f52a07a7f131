// Draws what lies behind the nodes: cluster hulls, pocket discs, or the time axis.

import { curveCatmullRomClosed, line, packEnclose, polygonHull, schemeTableau10, utcDay, utcFormat } from "../d3.js";
import { timeScale } from "../layout/timeline.js";
import { holds } from "../scene.js";

/** @import { Frame } from "./frame.js" */
/** @import { Labels } from "./labels.js" */
/** @typedef {{title: string, subtitle: string, color: string, x: number, top: number, bottom: number}} Caption */

const AROUND = Array.from({ length: 8 }, (_, n) => [Math.cos((n * Math.PI) / 4), Math.sin((n * Math.PI) / 4)]);

/**
 * @param {Frame} frame
 * @returns {Caption[]}
 */
export function drawHulls(frame) {
  return frame.scene.hulls.flatMap(({ name, theme, members, presences }, index) => {
    const corners = members
      .filter((node, at) => frame.visible.nodes[node.index] && holds(presences[at], frame.visible.step))
      .flatMap((node) => {
        const reach = frame.radius(node) + 11 * frame.scale;
        return AROUND.map(
          ([dx, dy]) => /** @type {[number, number]} */ ([frame.x(node) + dx * reach, frame.y(node) + dy * reach]),
        );
      });
    const hull = corners.length > AROUND.length ? polygonHull(corners) : null;
    if (!hull) return [];
    const color = frame.palette.ink(schemeTableau10[index % 9]);
    frame.context.beginPath();
    line().curve(curveCatmullRomClosed.alpha(1)).context(frame.context)(hull);
    wash(frame, color);
    const ys = hull.map(([, y]) => y);
    const x = hull.reduce((sum, [x]) => sum + x / hull.length, 0);
    return [{ title: name, subtitle: theme, color, x, top: Math.min(...ys), bottom: Math.max(...ys) }];
  });
}

/**
 * @param {Frame} frame
 * @returns {Caption[]}
 */
export function drawPockets(frame) {
  const shown = frame.scene.nodes.filter((node) => frame.visible.nodes[node.index]);
  const largestFirst = [...Map.groupBy(shown, (node) => frame.scene.groups[node.group])].sort(
    ([, a], [, b]) => b.length - a.length,
  );
  return largestFirst.map(([group, members]) => {
    const { x, y, r } = packEnclose(
      members.map((node) => ({ x: frame.x(node), y: frame.y(node), r: frame.radius(node) + 12 * frame.scale })),
    );
    const color = frame.palette.ink(group.color);
    frame.context.beginPath();
    frame.context.arc(x, y, r, 0, 2 * Math.PI);
    wash(frame, color);
    return { title: group.label, subtitle: "", color, x, top: y - r, bottom: y + r };
  });
}

/**
 * @param {Frame} frame
 * @param {Labels} labels
 */
export function drawAxis(frame, labels) {
  const { context, palette, transform } = frame;
  const scale = timeScale(frame.scene);
  const [first, last] = [0, frame.width].map((x) => scale.invert((x - transform.x) / transform.k));
  const ticks = scale
    .copy()
    .domain([first, last])
    .ticks(frame.width / 130)
    .filter((tick) => +utcDay(tick) === +tick);
  const y = Math.max(4, Math.min(frame.height - 24, transform.y));
  context.fillStyle = palette.line;
  context.globalAlpha = 0.5;
  context.fillRect(0, y, frame.width, 1);
  context.globalAlpha = 0.1;
  for (const tick of ticks) context.fillRect(frame.x({ x: scale(tick) }), 0, 1, frame.height);
  context.globalAlpha = 1;
  for (const tick of ticks) {
    const { text, width } = labels.measure(utcFormat("%-d %b %Y")(tick), "600 11px", 200);
    labels.write(text, "600 11px", palette.quiet, frame.x({ x: scale(tick) }) + 4, y + 11, width);
  }
}

/**
 * @param {Labels} labels
 * @param {Caption[]} captions
 * @param {boolean} withSubtitles
 */
export function drawCaptions(labels, captions, withSubtitles) {
  for (const { title, subtitle, color, x, top, bottom } of captions) {
    const name = labels.measure(title.toUpperCase(), "700 10px", 220);
    const theme = labels.measure(subtitle, "italic 400 10.5px", 260);
    const lift = withSubtitles && subtitle ? 15 : 0;
    const y = [top - 8 - lift, bottom + 9, top + 10].find((y) =>
      labels.write(name.text, "700 10px", color, x - name.width / 2, y, name.width),
    );
    if (y && lift) labels.write(theme.text, "italic 400 10.5px", color, x - theme.width / 2, y + 15, theme.width);
  }
}

/**
 * @param {Frame} frame
 * @param {string} color
 */
function wash({ context }, color) {
  context.fillStyle = context.strokeStyle = color;
  context.lineWidth = 1;
  context.globalAlpha = 0.07;
  context.fill();
  context.globalAlpha = 0.3;
  context.stroke();
  context.globalAlpha = 1;
}

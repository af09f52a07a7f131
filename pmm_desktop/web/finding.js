// Finding nodes by their names.

/** @import { Scene, Node } from "./scene.js" */

/**
 * Return the nodes, visible or not, whose names have the text. Prefix matches come first, then important nodes.
 * @param {Scene} scene
 * @param {string} text
 * @returns {Node[]}
 */
export function nodesNamed(scene, text) {
  const wanted = fold(text.trim());
  if (!wanted) return [];
  const found = scene.byImportance.filter(
    (node) => node.holds?.weight !== 0 && fold(`${node.label}\n${node.id}`).includes(wanted),
  );
  const leading = new Set(found.filter((node) => fold(node.label).startsWith(wanted)));
  return [...leading, ...found.filter((node) => !leading.has(node))];
}

/** @param {string} text */
function fold(text) {
  return text
    .toLowerCase()
    .normalize("NFD")
    .replace(/\p{Mn}/gu, "");
}

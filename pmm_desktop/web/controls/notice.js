// The notice that is shown in place of the graph when there is nothing to draw.

import { button, byId, fill, make } from "./dom.js";

/** @import { Notice } from "../scene.js" */
/** @import { Child } from "./dom.js" */

/** @param {Child[] | null} content */
export function showNotice(content) {
  const notice = byId("notice");
  if (!content && notice.contains(document.activeElement)) byId("overlay").focus();
  notice.hidden = !content;
  if (content) fill(notice, ...content);
}

/**
 * Return the notice for a scene that has no nodes at any step.
 * @param {Notice} notice
 * @param {((text: string) => void) | null} copy Null outside the window, where the advice can't be followed.
 * @returns {Child[]}
 */
export function aboutEmptyScene({ title, text, advice, prompt }, copy) {
  const words = [make("h2", title), make("p.quiet", copy ? `${text} ${advice}` : text)];
  if (!copy || !prompt) return words;
  const copyPrompt = () => {
    copy(prompt);
    copier.textContent = "Copied";
  };
  const copier = button("button", copyPrompt, null, "Copy the prompt");
  return [...words, make("p.prompt", prompt), copier];
}

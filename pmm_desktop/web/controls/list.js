// The list of nodes: one line along the foot of the graph, which opens into a column with every name in full.

import { ADDED, MOVED, REMOVED } from "../visibility.js";
import { day, figure } from "../words.js";
import { button, byId, fill, make, swatch } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { Listing } from "../listing.js" */
/** @import { Node } from "../scene.js" */
/** @import { Child } from "./dom.js" */

/** Rows are made this many at a time, since the list is made anew at each step of the slider. */
const ROWS = { inLine: 8, inColumn: 60 };
/** @type {Record<number, {style: string, sign: string, word: string} | undefined>} */
const MARKS = {
  [ADDED]: { style: "added", sign: "+", word: "Added" },
  [REMOVED]: { style: "removed", sign: "−", word: "Removed" },
  [MOVED]: { style: "moved", sign: "→", word: "Moved" },
};
/** @type {Record<string, number | undefined>} */
const STRIDES = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

export class NodeList {
  /**
   * @param {(node: Node) => void} choose
   * @param {(node: Node | null) => void} hover
   */
  constructor(choose, hover) {
    this.choose = choose;
    this.hover = hover;
    /** @type {{picture: Picture, listing: Listing, focus: Node | undefined, note: Child[]} | null} */
    this.content = null;
    /** The kinds of listing that are open as a column. The timeline's names are sentences, which need one. */
    this.opened = new Set(["records"]);
    this.mostRows = ROWS.inColumn;
    byId("list-title").addEventListener("click", () => this.toggle());
    byId("rows").addEventListener("keydown", (event) => this.move(event));
    byId("rows").addEventListener("pointerleave", () => hover(null));
  }

  /**
   * @param {Picture} picture
   * @param {Listing | null} listing
   * @param {Node | undefined} focus
   * @param {Child[]} note Says why some nodes are missing from the list.
   */
  show(picture, listing, focus, note) {
    const list = byId("list");
    if (listing?.title !== this.content?.listing.title) {
      this.mostRows = ROWS.inColumn;
      if (this.content && this.isOpen) byId("rows").scrollTop = 0;
    }
    if (!listing && list.contains(document.activeElement)) byId("overlay").focus();
    const hasNewFocus = focus !== this.content?.focus;
    this.content = listing ? { picture, listing, focus, note } : null;
    list.hidden = !listing;
    this.draw();
    if (listing && hasNewFocus) list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  get isOpen() {
    return this.opened.has(this.content?.listing.kind ?? "");
  }

  toggle() {
    const kind = this.content?.listing.kind;
    if (kind && !this.opened.delete(kind)) this.opened.add(kind);
    this.draw();
  }

  draw() {
    const { content, isOpen } = this;
    byId("list").classList.toggle("open", isOpen);
    if (!content) return;
    const { picture, listing, focus, note } = content;
    const { title, nodes } = listing;
    Object.assign(byId("list-title"), {
      textContent: title,
      ariaExpanded: String(isOpen),
      disabled: !nodes.length && !isOpen,
    });
    fill(byId("list-note"), ...(isOpen || !nodes.length ? note : []));
    const current = focus ? nodes.indexOf(focus) : -1;
    const first = isOpen || current < ROWS.inLine ? 0 : current;
    const end = isOpen ? Math.max(this.mostRows, current + 1) : first + ROWS.inLine;
    const rows = nodes.slice(first, end).map((node) => this.row(picture, node, node === focus));
    if (end < nodes.length)
      rows.push(button("button.quiet", () => this.showMore(), null, `${figure(nodes.length - end)} more`));
    // The list is one stop for Tab, and the arrow keys move within it.
    for (const row of rows) row.tabIndex = row === rows[Math.max(0, current - first)] ? 0 : -1;
    fill(byId("rows"), ...rows);
  }

  showMore() {
    if (!this.isOpen) return this.toggle();
    this.mostRows *= 3;
    this.draw();
  }

  /**
   * @param {Picture} picture
   * @param {Node} node
   * @param {boolean} isCurrent
   */
  row({ scene, visible, palette }, node, isCurrent) {
    const { shape } = scene.groups[node.group];
    const { color } = scene.regions.find(({ id }) => id === node.id) ?? scene.groups[node.group];
    const mark = MARKS[visible.nodes[node.index]];
    const name = scene.view.titleOf(node);
    const isDated = this.isOpen && node.date !== "" && !node.sessions.length;
    const row = button(
      "button",
      () => this.choose(node),
      null,
      mark && make(`b.${mark.style}`, mark.sign),
      swatch(shape, palette.ink(color)),
      make("span.name", isDated && make("small.quiet", day(node.date)), name),
    );
    row.title = mark ? `${mark.word}: ${name}` : name;
    if (mark) row.ariaLabel = row.title;
    if (isCurrent) row.setAttribute("aria-current", "true");
    row.addEventListener("pointermove", ({ pointerType }) => pointerType === "touch" || this.hover(node));
    return row;
  }

  /** @param {KeyboardEvent} event */
  move(event) {
    const stride = STRIDES[event.key];
    if (!stride) return;
    const rows = [...byId("rows").querySelectorAll("button")];
    rows[rows.indexOf(/** @type {HTMLButtonElement} */ (event.target)) + stride]?.focus();
    event.preventDefault();
  }
}

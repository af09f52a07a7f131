// The graph on screen. It holds the state, and tells the parts that draw, move and describe when it changes.

import { Camera } from "./camera.js";
import { aboutEdge, aboutNode, showCard, showNotice, showTooltip } from "./controls/details.js";
import { byId } from "./controls/dom.js";
import { showLegend } from "./controls/legend.js";
import { showProjects } from "./controls/projects.js";
import { Slider } from "./controls/slider.js";
import { readPalette } from "./draw/palette.js";
import { Renderer } from "./draw/renderer.js";
import { among, around, coAccess, matching } from "./emphasis.js";
import { Arranger } from "./layout/arranger.js";
import { orbit } from "./layout/orbit.js";
import { LABEL_WIDTH } from "./layout/timeline.js";
import { Scene } from "./scene.js";
import { defaultFilters, visibility } from "./visibility.js";

/** @import { Subject, Transform } from "./draw/frame.js" */
/** @import { Host, Positions, State } from "./host.js" */
/** @import { Node, Edge } from "./scene.js" */
/** @import { Filters } from "./visibility.js" */
/** @typedef {{filters: Partial<Filters>, transform: Transform | null}} Memo How the user left one view. */

export class Graph {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    /** @type {State} */
    this.state = { theme: "light", reduceMotion: false, singleClickOpens: false, scene: 0, step: null, range: null, focus: "", lit: [], find: "", memo: "{}" };
    /** @type {Record<string, Memo>} */
    this.memos = {};
    /** @type {Subject | null} */
    this.shown = null;
    this.shownNumber = 0;
    /** @type {Node | null} */
    this.hovered = null;
    /** @type {Node[]} */
    this.matches = [];
    this.isPinned = false;
    this.reported = "";
    this.palette = readPalette();
    this.slider = new Slider((patch) => this.change(patch));
    this.renderer = new Renderer(byId("base"), byId("overlay"), () => this.report());
    this.arranger = new Arranger(host.worker, (isFirstLayout) => this.moved(isFirstLayout), () => this.rested());
    this.camera = new Camera(byId("overlay"), (transform) => this.panned(transform), () => this.remember());
  }

  get focus() {
    return this.shown?.scene.byId.get(this.state.focus);
  }

  /** @returns {Memo} */
  get memo() {
    const key = this.shown?.scene.key ?? "";
    this.memos[key] ??= { filters: {}, transform: null };
    return this.memos[key];
  }

  get canDrag() {
    return !this.arranger.isFirstLayout && !this.arranger.homes && this.shown?.scene.arrangement !== "timeline";
  }

  get isBusy() {
    return this.shownNumber !== this.state.scene || this.arranger.isBusy || this.renderer.isBusy || this.camera.isMoving;
  }

  /**
   * The user changed the state.
   * @param {Partial<State>} patch
   */
  change(patch) {
    this.host.bridge.changed(JSON.stringify(patch));
    this.update(patch);
  }

  /** @param {Partial<State>} patch */
  update(patch) {
    const before = this.state;
    const state = { ...before, ...patch };
    this.state = state;
    this.camera.reduceMotion = state.reduceMotion;
    if (patch.memo) this.memos = JSON.parse(patch.memo);
    if (patch.theme) {
      document.documentElement.dataset.theme = patch.theme;
      this.palette = readPalette();
    }
    if (state.scene !== before.scene) this.load(state.scene);
    if (!this.shown) return;
    const isNarrowed = state.focus !== before.focus && Boolean(this.memo.filters.depth);
    if (patch.theme || "step" in patch || "range" in patch || isNarrowed) this.show(this.shown.scene);
    else this.emphasise();
    if (patch.theme) this.showSurroundings(this.shown);
    if (isNarrowed) this.fit(false);
    else if (state.focus !== before.focus) this.follow(false);
    else if (patch.lit?.length && !this.focus) this.revealLit();
  }

  /** @param {Partial<Filters>} patch */
  filter(patch) {
    Object.assign(this.memo.filters, patch);
    if (this.shown) this.show(this.shown.scene);
    if ("depth" in patch || "section" in patch || ("untouched" in patch && !this.focus)) this.fit(false);
    this.remember();
  }

  /** @param {number} number */
  async load(number) {
    const scene = number ? new Scene(await this.host.scene()) : null;
    const isSameView = scene?.key === this.shown?.scene.key;
    const stored = scene && !isSameView ? await this.host.positions() : null;
    if (number !== this.state.scene) return;
    const known = stored ?? (this.shown ? this.arranger.positions(this.shown.scene) : {});
    if (!isSameView) this.arranger.halt();
    [this.shownNumber, this.hovered] = [number, null];
    document.body.style.visibility = scene ? "" : "hidden";
    if (scene) this.present(scene, known, isSameView);
    else this.shown = this.renderer.subject = null;
  }

  /**
   * @param {Scene} scene
   * @param {Positions} known
   * @param {boolean} isSameView
   */
  present(scene, known, isSameView) {
    this.arranger.arrange(scene, known);
    this.showSurroundings(this.show(scene));
    const { transform } = this.memo;
    if (!isSameView) this.camera.isFitted = !transform;
    if (!isSameView && transform) this.camera.moveTo(transform, true);
    else if (!isSameView) this.fit(true);
    if (scene.isAttention && this.focus && !this.arranger.isBusy) this.follow(true);
  }

  /** @param {Scene} scene */
  show(scene) {
    const filters = { ...defaultFilters(scene), ...this.memos[scene.key]?.filters };
    const visible = visibility(scene, this.state, filters);
    const subject = { scene, visible, palette: this.palette, showsHulls: filters.hulls };
    this.shown = this.renderer.subject = subject;
    showLegend(subject, filters, (patch) => this.filter(patch));
    this.slider.show(subject, this.state);
    this.emphasise();
    this.renderer.invalidate();
    return subject;
  }

  /** @param {Subject} subject */
  showSurroundings(subject) {
    byId("title").textContent = subject.scene.title;
    showNotice(subject.scene.notice, this.host.bridge.copy);
    showProjects(subject, this.host.isWindow ? this.host.bridge.chooseProject : null);
  }

  emphasise() {
    if (!this.shown) return;
    const { scene, visible } = this.shown;
    const { focus, hovered, state } = this;
    const depth = this.memo.filters.depth ?? 0;
    this.matches = matching(scene, visible, state.find);
    const chosen = state.find.trim() ? this.matches : this.litNodes(this.shown);
    const centre = (scene.isAttention ? (focus ?? hovered) : (hovered ?? (depth ? null : focus))) ?? null;
    const isCentred = centre && visible.nodes[centre.index];
    this.renderer.emphasis = isCentred ? around(scene, visible, centre) : chosen.length || state.find.trim() ? among(visible, chosen) : null;
    const open = this.host.isWindow && focus ? () => this.open(focus) : null;
    showCard(this.shown, focus, { depth, setDepth: (depth) => this.filter({ depth }), open, close: () => this.letGo() });
    this.renderer.schedule();
  }

  /** @param {Subject} subject */
  litNodes({ scene, visible }) {
    return this.state.lit.flatMap((id) => scene.byId.get(id) ?? []).filter((node) => visible.nodes[node.index]);
  }

  revealLit() {
    const [first] = this.shown ? this.litNodes(this.shown) : [];
    if (first) this.camera.reveal(first);
  }

  /**
   * Go with the focus: reorbit on the attention map, and elsewhere keep it in sight.
   * @param {boolean} atOnce
   */
  follow(atOnce) {
    if (!this.shown || this.arranger.isFirstLayout) return;
    const { scene, visible } = this.shown;
    const { focus, arranger, camera } = this;
    if (!scene.isAttention) return focus && camera.reveal(focus);
    const isInstant = atOnce || this.state.reduceMotion;
    if (focus) {
      const { places, reach } = orbit(arranger.homes ?? scene.nodes.map(({ x, y }) => ({ x, y })), focus, coAccess(scene, visible, focus));
      const { x, y } = places[focus.index];
      arranger.visit(scene.nodes, places, isInstant);
      camera.frame([{ x: x - reach, y: y - reach }, { x: x + reach, y: y + reach }], isInstant);
    } else if (arranger.homes) {
      arranger.visit(scene.nodes, null, isInstant);
      if (this.memo.transform) camera.moveTo(this.memo.transform, isInstant);
      else this.fit(isInstant);
    }
  }

  /** @param {boolean} atOnce */
  fit(atOnce) {
    if (!this.shown) return;
    const { scene, visible } = this.shown;
    if (scene.isAttention && this.focus && this.arranger.homes) return this.follow(atOnce);
    const points = scene.nodes.filter((node) => visible.nodes[node.index]).map((node) => this.arranger.homes?.[node.index] ?? node);
    const labelEnds = scene.arrangement === "timeline" ? points.map(({ x, y }) => ({ x: x + LABEL_WIDTH, y })) : [];
    this.camera.isFitted = true;
    this.camera.frame([...points, ...labelEnds], atOnce);
  }

  resized() {
    if (this.shown) this.slider.show(this.shown, this.state);
    if (this.camera.isFitted) this.fit(true);
    this.renderer.invalidate();
  }

  /** @param {boolean} isFirstLayout */
  moved(isFirstLayout) {
    if (isFirstLayout && this.camera.isFitted) this.fit(true);
    this.renderer.invalidate();
  }

  rested() {
    if (!this.shown) return;
    const { scene } = this.shown;
    this.host.bridge.keepPositions(this.shownNumber, scene.key, JSON.stringify(this.arranger.positions(scene)));
    if (scene.isAttention && this.focus) this.follow(false);
    else if (scene.isAttention && this.camera.isFitted) this.fit(false);
  }

  /** @param {Transform} transform */
  panned(transform) {
    this.renderer.transform = transform;
    this.renderer.schedule();
    this.unpin();
  }

  remember() {
    if (!this.shown) return;
    if (!this.arranger.homes) this.memo.transform = this.camera.isFitted ? null : this.camera.transform;
    this.host.bridge.changed(JSON.stringify({ memo: JSON.stringify(this.memos) }));
  }

  report() {
    if (!this.shown?.scene.nodes.every((node) => Number.isFinite(node.x))) return;
    const { nodes, edges } = this.shown.visible.totals;
    const figures = /** @type {const} */ ([this.shownNumber, nodes, edges, this.matches.length]);
    if (this.reported !== figures.join()) this.host.bridge.drawn(...figures);
    this.reported = figures.join();
  }

  /**
   * @param {Node | null} node
   * @param {Edge | null} edge
   * @param {number[]} at
   */
  hover(node, edge, at) {
    if (!this.shown || this.isPinned) return;
    showTooltip(node ? aboutNode(this.shown, node) : edge && aboutEdge(this.shown, edge, null), at, false);
    if (node === this.hovered) return;
    this.hovered = node;
    this.emphasise();
  }

  /**
   * @param {Node | null} node
   * @param {Edge | null} edge
   * @param {number[]} at
   */
  click(node, edge, at) {
    const wasPinned = this.isPinned;
    this.unpin();
    if (node) {
      const opens = node === this.focus || this.state.singleClickOpens;
      if (!(this.state.singleClickOpens && this.shown?.scene.isAttention)) this.change({ focus: node.id });
      if (opens) this.open(node);
    } else if (edge && this.shown?.scene.isAttention && this.host.isWindow) {
      this.isPinned = true;
      showTooltip(aboutEdge(this.shown, edge, this.host.bridge.openFile), at, true);
    } else if (!wasPinned) this.letGo();
  }

  /** @param {Node} node */
  open(node) {
    this.host.bridge.openNode(node.id);
  }

  nextMatch() {
    const next = this.matches[(this.matches.findIndex((node) => node === this.focus) + 1) % this.matches.length];
    if (next) this.change({ focus: next.id });
  }

  arrangeAfresh() {
    if (!this.shown) return;
    this.letGo();
    this.camera.isFitted = true;
    this.present(this.shown.scene, {}, true);
  }

  unpin() {
    this.isPinned = false;
    showTooltip(null, [0, 0], false);
  }

  letGo() {
    this.unpin();
    this.change({ focus: "", lit: [] });
  }
}

// The graph on screen. It holds the state, and tells the parts that draw, move and describe when it changes.

import { Camera } from "./camera.js";
import { hideTooltip, showCard, showNotice } from "./controls/details.js";
import { byId } from "./controls/dom.js";
import { showLegend } from "./controls/legend.js";
import { showProjects } from "./controls/projects.js";
import { Slider } from "./controls/slider.js";
import { applyDifference } from "./difference.js";
import { readPalette } from "./draw/palette.js";
import { Renderer } from "./draw/renderer.js";
import { among, around, matching, shaded } from "./emphasis.js";
import { fit, follow } from "./framing.js";
import { Arranger } from "./layout/arranger.js";
import { isEmptyRest, Scene } from "./scene.js";
import { defaultFilters, visibility } from "./visibility.js";

/** @import { Picture, Transform } from "./draw/frame.js" */
/** @import { Host, Positions, State } from "./host.js" */
/** @import { Node } from "./scene.js" */
/** @import { Filters } from "./visibility.js" */
/** @typedef {{filters: Partial<Filters>, transform: Transform | null}} Memo How the user left one view. */

/** A scene from the cache has come by then. */
const CACHED_SCENE_MS = 800;

export class Graph {
  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    /** @type {State} */
    this.state = {
      theme: "light",
      reduceMotion: false,
      singleClickOpens: false,
      scene: 0,
      step: null,
      range: null,
      focus: "",
      lit: [],
      find: "",
      shades: {},
      memo: "{}",
    };
    /** @type {Record<string, Memo>} */
    this.memos = {};
    /** @type {Picture | null} */
    this.shown = null;
    this.shownNumber = 0;
    /** @type {Node | null} */
    this.hovered = null;
    /** @type {Node[]} */
    this.matches = [];
    this.reported = "";
    this.palette = readPalette();
    this.slider = new Slider((patch) => this.change(patch));
    this.renderer = new Renderer(byId("base"), byId("overlay"), () => this.report());
    this.arranger = new Arranger(
      host.worker,
      () => byId("stage").clientWidth / Math.max(1, byId("stage").clientHeight),
      (isFirstLayout) => this.moved(isFirstLayout),
      () => this.rested(),
    );
    this.camera = new Camera(
      byId("overlay"),
      (transform) => this.panned(transform),
      () => this.remember(),
    );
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
    const isFree = ["force", "pockets"].includes(this.shown?.scene.arrangement ?? "");
    return isFree && !this.arranger.isFirstLayout && !this.arranger.homes;
  }

  get isBusy() {
    return (
      this.shownNumber !== this.state.scene || this.arranger.isBusy || this.renderer.isBusy || this.camera.isMoving
    );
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
    const isRethemed = state.theme !== before.theme;
    if (isRethemed) {
      document.documentElement.dataset.theme = state.theme;
      this.palette = readPalette();
    }
    if (state.scene !== before.scene) this.load(state.scene);
    // A scene that is long in coming is being read for the first time, and will need a layout.
    if (patch.scene === 0) setTimeout(() => this.state.scene || this.arranger.readyWorker(), CACHED_SCENE_MS);
    if (!this.shown) return;
    const isNarrowed = state.focus !== before.focus && Boolean(this.memo.filters.depth);
    const marksOthers = "shades" in patch || ("lit" in patch && (state.range !== null || state.step !== null));
    if (isRethemed || "step" in patch || "range" in patch || marksOthers || isNarrowed) this.show(this.shown.scene);
    else this.emphasise();
    if (isRethemed) this.showSurroundings(this.shown);
    if (isNarrowed) this.fit(false);
    else if (state.focus !== before.focus) follow(this, false, before.focus);
    else if (patch.lit?.length && !this.focus) this.camera.reveal(this.litNodes(this.shown)[0]);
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
    const [from, before] = [this.shownNumber, this.shown?.scene];
    const update = number ? await this.host.scene(from, number) : null;
    const { key, arrangement } = update?.whole ?? before ?? {};
    const isSameView = key === before?.key && arrangement === before?.arrangement;
    // A later load has taken over, or is about to.
    if (number !== this.state.scene || from !== this.shownNumber || (number && !update)) return;
    const scene = update && (update.whole ? new Scene(update.whole) : before);
    // The links have given way to regions, so where the user had zoomed to means nothing any more.
    if (key === before?.key && !isSameView) this.memo.transform = null;
    if (before && isSameView && scene) this.arranger.freeze(before.nodes);
    else this.arranger.halt();
    [this.shownNumber, this.hovered] = [number, null];
    document.body.style.visibility = scene ? "" : "hidden";
    if (!scene) {
      this.shown = this.renderer.picture = null;
      return;
    }
    for (const difference of update.differences) applyDifference(scene, difference);
    const known = before && isSameView && before !== scene ? this.arranger.positions(before) : update.positions;
    this.present(scene, known, isSameView);
  }

  /**
   * @param {Scene} scene
   * @param {Positions | null} known
   * @param {boolean} isSameView
   */
  present(scene, known, isSameView) {
    this.arranger.arrange(scene, known);
    this.renderer.isRearranged = false;
    this.showSurroundings(this.show(scene));
    const { transform } = this.memo;
    if (!isSameView) this.camera.isFitted = !transform;
    if (!isSameView && transform) this.camera.moveTo(transform, true);
    else if (!isSameView || (scene.view.hasRegions && this.camera.isFitted)) this.fit(true);
    if (scene.view.reorbits && this.focus && !this.arranger.isBusy) follow(this, true);
  }

  /**
   * @param {Scene} scene
   * @returns {Filters}
   */
  filtersOf(scene) {
    return { ...defaultFilters(scene), ...this.memos[scene.key]?.filters };
  }

  /** @param {Scene} scene */
  show(scene) {
    const filters = this.filtersOf(scene);
    const visible = visibility(scene, this.state, filters);
    const picture = { scene, visible, palette: this.palette, showsHulls: filters.hulls };
    this.shown = this.renderer.picture = picture;
    showLegend(picture, filters, (patch) => this.filter(patch));
    this.slider.show(picture, this.state);
    this.emphasise();
    this.renderer.invalidate();
    return picture;
  }

  /** @param {Picture} picture */
  showSurroundings(picture) {
    byId("title").textContent = picture.scene.title;
    showNotice(picture.scene.notice, this.host.bridge.copy);
    showProjects(picture, this.host.isWindow ? this.host.bridge.chooseProject : null);
  }

  emphasise() {
    if (!this.shown) return;
    const { scene, visible } = this.shown;
    const { focus, hovered, state } = this;
    const depth = this.memo.filters.depth ?? 0;
    this.matches = matching(scene, visible, state.find);
    const chosen = state.find.trim() ? this.matches : this.litNodes(this.shown);
    const centre = (scene.view.reorbits ? (focus ?? hovered) : (hovered ?? (depth ? null : focus))) ?? null;
    // A region that has the focus fills the view, and leaves the emphasis to what is in it.
    const isCentred = centre && visible.nodes[centre.index] && !(centre.holds && centre === focus);
    this.renderer.emphasis = isCentred
      ? around(scene, visible, centre)
      : chosen.length || state.find.trim()
        ? among(visible, chosen)
        : scene.view.hasRegions
          ? null
          : shaded(visible);
    const open = this.host.isWindow && focus && focus.holds?.weight !== 0 ? () => this.open(focus) : null;
    showCard(this.shown, focus, {
      depth,
      setDepth: (depth) => this.filter({ depth }),
      open,
      close: () => this.letGo(),
    });
    this.renderer.schedule();
  }

  /** @param {Picture} picture */
  litNodes({ scene, visible }) {
    return this.state.lit.flatMap((id) => scene.byId.get(id) ?? []).filter((node) => visible.nodes[node.index]);
  }

  /** @param {boolean} atOnce */
  fit(atOnce) {
    fit(this, atOnce);
  }

  resized() {
    if (this.shown) this.slider.show(this.shown, this.state);
    if (this.camera.isFitted) this.fit(true);
    this.renderer.invalidate();
  }

  /** @param {boolean} isFirstLayout */
  moved(isFirstLayout) {
    if (isFirstLayout && this.camera.isFitted) this.fit(true);
    this.renderer.isRearranged = this.arranger.homes !== null;
    this.renderer.invalidate();
  }

  rested() {
    if (!this.shown) return;
    const { scene } = this.shown;
    this.host.bridge.keepPositions(this.shownNumber, scene.key, JSON.stringify(this.arranger.positions(scene)));
    if (scene.view.reorbits && this.focus) follow(this, false);
    else if (scene.view.reorbits && this.camera.isFitted) this.fit(false);
  }

  /** @param {Transform} transform */
  panned(transform) {
    this.renderer.transform = transform;
    this.renderer.schedule();
    hideTooltip();
  }

  remember() {
    if (!this.shown) return;
    if (!this.arranger.homes) this.memo.transform = this.camera.isFitted ? null : this.camera.transform;
    this.host.bridge.changed(JSON.stringify({ memo: JSON.stringify(this.memos) }));
  }

  report() {
    if (!this.shown?.scene.nodes.every((node) => Number.isFinite(node.x) || isEmptyRest(node))) return;
    const { nodes, edges } = this.shown.visible.totals;
    const figures = /** @type {const} */ ([this.shownNumber, nodes, edges, this.matches.length]);
    if (this.reported !== figures.join()) this.host.bridge.drawn(...figures);
    this.reported = figures.join();
  }

  /** @param {Node | null} node */
  hover(node) {
    if (node === this.hovered) return;
    this.hovered = node;
    this.emphasise();
  }

  /** @param {Node} node */
  click(node) {
    const isSubject = this.shown?.scene.view.hasRegions && !node.region;
    const opens = node === this.focus || this.state.singleClickOpens || isSubject;
    if (!(this.state.singleClickOpens && this.shown?.scene.view.reorbits)) this.change({ focus: node.id });
    if (opens) this.open(node);
  }

  /** @param {Node} node */
  open(node) {
    if (node.holds?.weight !== 0) this.host.bridge.openNode(node.id);
  }

  nextMatch() {
    const next = this.matches[((this.focus ? this.matches.indexOf(this.focus) : -1) + 1) % this.matches.length];
    if (next) this.change({ focus: next.id });
  }

  arrangeAfresh() {
    if (!this.shown) return;
    this.letGo();
    this.camera.isFitted = true;
    this.present(this.shown.scene, {}, true);
  }

  letGo() {
    hideTooltip();
    this.change({ focus: "", lit: [] });
  }
}

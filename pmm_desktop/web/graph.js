// The graph on screen. It holds the state, and tells the parts that draw, move and describe when it changes.

import { Camera } from "./camera.js";
import { byId } from "./controls/dom.js";
import { showLegend } from "./controls/legend.js";
import { NodeList } from "./controls/list.js";
import { showViews } from "./controls/masthead.js";
import { showProjects } from "./controls/projects.js";
import { Slider } from "./controls/slider.js";
import { hideTooltip } from "./controls/tooltip.js";
import { describe, explainEmptiness } from "./describing.js";
import { readPalette } from "./draw/palette.js";
import { Renderer } from "./draw/renderer.js";
import { emphasisOf } from "./emphasis.js";
import { nodesNamed } from "./finding.js";
import { fit, follow } from "./framing.js";
import { Arranger } from "./layout/arranger.js";
import { listingOf, subjectsOf } from "./listing.js";
import { load, present } from "./loading.js";
import { isEmptyRest } from "./scene.js";
import { defaultFilters, visibility } from "./visibility.js";

/** @import { Picture, Transform } from "./draw/frame.js" */
/** @import { Host, State } from "./host.js" */
/** @import { Listing, Search } from "./listing.js" */
/** @import { Node, Scene } from "./scene.js" */
/** @import { Filters } from "./visibility.js" */
/** @typedef {{filters: Partial<Filters>, transform: Transform | null}} Memo How the user left one view. */

/** A cached scene arrives within this many milliseconds. */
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
    /** How many hops from the focus are drawn; 0 is all. Reset with the focus, since only its card shows the limit. */
    this.depth = 0;
    /** @type {Search} */
    this.search = { text: "", named: [], isLatest: false };
    /** @type {Node[]} The nodes found by the search that no step or filter hides. */
    this.matches = [];
    /** @type {Listing | null} */
    this.listing = null;
    this.reported = "";
    this.palette = readPalette();
    this.slider = new Slider((patch) => this.change(patch));
    this.list = new NodeList(
      (node) => this.click(node),
      (node) => this.hover(node),
    );
    this.renderer = new Renderer(byId("base"), byId("overlay"), () => this.report());
    this.arranger = new Arranger(
      host.worker,
      () => byId("stage").clientWidth / Math.max(1, byId("stage").clientHeight),
      (isFirstLayout) => this.moved(isFirstLayout),
      () => this.rested(),
    );
    this.camera = new Camera(
      byId("overlay"),
      byId("card"),
      (transform) => this.panned(transform),
      () => this.stoppedPanning(),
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
   * Apply a change that the user made to the state, and report it to the host.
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
    if (state.scene !== before.scene) load(this, state.scene);
    // A scene that is long in coming is being read for the first time, and will need a layout.
    if (patch.scene === 0) setTimeout(() => this.state.scene || this.arranger.readyWorker(), CACHED_SCENE_MS);
    if (!this.shown) return;
    const { scene } = this.shown;
    if (state.find !== before.find) this.find(scene, true);
    if ("focus" in patch) this.search.isLatest = false;
    const hasNewFocus = state.focus !== before.focus;
    const [wasNarrowed, wasEmpty] = [this.depth > 0, !this.shown.visible.totals.nodes];
    if (!this.focus) this.depth = 0;
    const hasNewNeighbourhood = wasNarrowed && hasNewFocus;
    const hasNewMoment = "step" in patch || "range" in patch || "shades" in patch;
    const marksOthers = "lit" in patch && (state.range !== null || state.step !== null);
    if (isRethemed || hasNewMoment || marksOthers || hasNewNeighbourhood) this.show(scene);
    else this.showChoice(this.shown);
    if (isRethemed) this.showSurroundings(this.shown);
    if (hasNewNeighbourhood) this.fit(false);
    else if (hasNewMoment && (this.shown.hub || (wasEmpty && this.camera.isFitted))) this.fit(true);
    else if (hasNewFocus) follow(this, false, before.focus);
    else if (patch.lit?.length && !this.focus) this.camera.reveal(this.litNodes(this.shown)[0]);
  }

  /** @param {Partial<Filters>} patch */
  filter(patch) {
    if (!this.shown) return;
    Object.assign(this.memo.filters, patch);
    const wasEmpty = !this.shown.visible.totals.nodes;
    const { hub } = this.show(this.shown.scene);
    if (hub || wasEmpty || "section" in patch || ("untouched" in patch && !this.focus)) this.fit(false);
    this.remember();
  }

  /** @param {number} depth */
  limitHops(depth) {
    this.depth = depth;
    if (this.shown) this.show(this.shown.scene);
    this.fit(false);
  }

  /**
   * @param {Scene} scene
   * @param {boolean} isLatest
   */
  find(scene, isLatest) {
    const text = this.state.find.trim();
    this.search = { text, named: nodesNamed(scene, text), isLatest: isLatest && text !== "" };
  }

  /**
   * Work out what is visible, and show it.
   * @param {Scene} scene
   */
  show(scene) {
    const filters = { ...defaultFilters(scene), ...this.memos[scene.key]?.filters, depth: this.depth };
    const visible = visibility(scene, this.state, filters);
    const hub = (this.depth === 1 && scene.byId.get(this.state.focus)) || null;
    const picture = { scene, filters, visible, palette: this.palette, hub };
    this.shown = this.renderer.picture = picture;
    showLegend(picture, (patch) => this.filter(patch));
    this.slider.show(picture, this.state);
    this.showChoice(picture);
    this.renderer.invalidate();
    return picture;
  }

  /** @param {Picture} picture */
  showSurroundings(picture) {
    const { exported } = this.host;
    if (exported) showViews(exported, this, picture.scene);
    showProjects(picture, Boolean(exported));
  }

  /**
   * Show the focus, the search and the highlighted nodes, in words and on the canvas.
   * @param {Picture} picture
   */
  showChoice(picture) {
    const { scene, visible, filters } = picture;
    this.matches = this.search.named.filter((node) => visible.unlimited[node.index]);
    // The window lists the subjects in its Overview.
    const usual = this.host.exported ? subjectsOf(scene, visible) : null;
    this.listing = listingOf(scene, visible, filters, this.focus, this.search) ?? usual;
    describe(this, picture);
    this.emphasise(picture);
  }

  /** @param {Picture} picture */
  emphasise(picture) {
    const { focus, hovered, search } = this;
    const lit = this.litNodes(picture);
    this.renderer.emphasis = emphasisOf(picture.scene, picture.visible, {
      focus,
      hovered,
      chosen: search.text ? this.matches : lit.length ? lit : null,
      isSearching: search.isLatest,
      isNarrowed: this.depth > 0,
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
    else if (this.shown) explainEmptiness(this, this.shown);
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
    else if (this.shown.hub) this.fit(false);
    else if (scene.view.reorbits && this.camera.isFitted) this.fit(false);
  }

  /** @param {Transform} transform */
  panned(transform) {
    this.renderer.transform = transform;
    this.renderer.schedule();
    hideTooltip();
  }

  stoppedPanning() {
    if (this.shown && !this.shown.scene.notice) explainEmptiness(this, this.shown);
    this.remember();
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
    if (this.shown) this.emphasise(this.shown);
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

  /**
   * Focus the next or previous search match or, with no search, node of the list.
   * @param {1 | -1} stride
   */
  focusNext(stride) {
    const nodes = this.search.text ? this.matches : (this.listing?.nodes ?? []);
    const at = this.focus && !this.search.isLatest ? nodes.indexOf(this.focus) : -1;
    const next = nodes.at((at < 0 ? Math.min(0, stride) : at + stride) % nodes.length);
    if (next) this.change({ focus: next.id });
  }

  arrangeAfresh() {
    if (!this.shown) return;
    this.letGo();
    this.camera.isFitted = true;
    present(this, this.shown.scene, {}, true);
  }

  letGo() {
    hideTooltip();
    this.change({ focus: "", lit: [] });
  }
}

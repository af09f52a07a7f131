// The time slider, with its histogram of activity and its play button.

import { clear } from "../draw/frame.js";
import { count, day, figure } from "../words.js";
import { byId, fill, make } from "./dom.js";

/** @import { Picture } from "../draw/frame.js" */
/** @import { State } from "../host.js" */

const PLAY_SECONDS = 24;
/** The least width of a bar and its gap. */
const BAR = 4;
/** @type {Record<string, number | undefined>} */
const STRIDES = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export class Slider {
  /** @param {(patch: Pick<State, "step" | "range">) => void} change */
  constructor(change) {
    this.change = change;
    this.input = /** @type {HTMLInputElement} */ (byId("step"));
    this.histogram = /** @type {HTMLCanvasElement} */ (byId("histogram"));
    this.player = 0;
    this.step = 0;
    this.last = 0;
    /** Whether the slider is at the present, past the last step, which would mark its changes. */
    this.isPastLast = false;
    this.input.addEventListener("input", () => this.go(this.input.valueAsNumber));
    byId("back").addEventListener("click", () => this.stepBy(-1));
    byId("forward").addEventListener("click", () => this.stepBy(1));
    this.input.addEventListener("keydown", (event) => {
      const stride = STRIDES[event.key];
      if (!stride) return;
      this.stepBy(stride);
      event.preventDefault();
    });
    byId("play").addEventListener("click", () => this.togglePlay());
    byId("now").addEventListener("click", () => this.go(this.last + 1));
    this.histogram.addEventListener("pointerdown", (event) => this.pickFrom(event));
  }

  /**
   * Move the slider to a step. One past the last step is the present, in which nothing is marked.
   * @param {number} step
   */
  go(step) {
    this.pause();
    this.change({ step: step > this.last ? null : Math.max(0, step), range: null });
  }

  /** @param {number} stride */
  stepBy(stride) {
    this.go(this.step + Number(this.isPastLast) + stride);
  }

  togglePlay() {
    if (this.player || !this.last) return this.pause();
    const interval = Math.min(700, Math.max(60, (PLAY_SECONDS * 1000) / this.last));
    const stride = Math.ceil((this.last * interval) / (PLAY_SECONDS * 1000));
    if (this.step === this.last) this.go(0);
    this.player = setInterval(() => {
      if (this.step === this.last) this.go(this.last + 1);
      else this.change({ step: Math.min(this.last, this.step + stride), range: null });
    }, interval);
    byId("play").ariaPressed = "true";
  }

  pause() {
    clearInterval(this.player);
    this.player = 0;
    byId("play").ariaPressed = "false";
  }

  /** @param {PointerEvent} press */
  pickFrom(press) {
    /** @param {PointerEvent} event */
    const stepAt = (event) =>
      Math.max(0, Math.min(this.last, Math.round((event.offsetX / this.histogram.clientWidth) * this.last)));
    const start = stepAt(press);
    const released = new AbortController();
    /** @param {PointerEvent} event */
    const stretch = (event) => {
      const [first, last] = [Math.min(start, stepAt(event)), Math.max(start, stepAt(event))];
      this.change({ step: last, range: first < last ? [first, last] : null });
    };
    this.go(start);
    this.histogram.setPointerCapture(press.pointerId);
    this.histogram.addEventListener("pointermove", stretch, released);
    this.histogram.addEventListener("lostpointercapture", () => released.abort(), released);
  }

  /**
   * @param {Picture} picture
   * @param {State} state
   */
  show(picture, state) {
    const { scene, visible } = picture;
    [this.step, this.last] = [visible.step, scene.lastStep];
    const isNow = state.step === null && !state.range;
    this.isPastLast = isNow && !scene.view.hasSessions;
    byId("slider").hidden = scene.steps.length < 2;
    if (scene.steps.length < 2) return;
    const { date, name, message } = scene.steps[this.step];
    const first = Math.min(state.range?.[0] ?? this.step, this.step);
    const { added, removed, moved, addedLinks, removedLinks } = visible.totals;
    Object.assign(this.input, { max: this.last, value: this.step, ariaValueText: `${day(date)}, ${name}` });
    byId("now").toggleAttribute("disabled", isNow);
    fill(
      byId("caption"),
      make("b", [...new Set([scene.steps[first].date, date])].map(day).join(" – ")),
      make(
        "span.quiet.step",
        first < this.step
          ? count(
              this.step - first + 1,
              scene.view.hasSessions ? "session" : name.startsWith("commit") ? "commit" : "version",
            )
          : name,
      ),
      make("span.message", first < this.step ? "" : message),
      tally("In the graph", added, removed, moved),
      tally("Links", addedLinks, removedLinks, 0),
      Boolean(visible.shades) && make("span.quiet", "Shaded by how much changed"),
    );
    this.drawHistogram(picture, first);
  }

  /**
   * @param {Picture} picture
   * @param {number} first
   */
  drawHistogram({ scene, palette }, first) {
    const context = clear(this.histogram);
    const { clientWidth: width, clientHeight: height } = this.histogram;
    const bars = new Float64Array(Math.max(2, Math.min(scene.steps.length, Math.floor(width / BAR))));
    const barOf = (/** @type {number} */ step) => Math.round((step / this.last) * (bars.length - 1));
    scene.steps.forEach(({ activity }, step) => {
      bars[barOf(step)] += activity;
    });
    // The first step is usually an import that would dwarf the rest.
    const most = Math.max(1, ...bars.subarray(1));
    const thickness = Math.min(10, width / bars.length - 1);
    bars.forEach((activity, bar) => {
      const tall = Math.max(1.5, height * Math.min(1, activity / most) ** 0.6);
      context.fillStyle = bar <= barOf(this.step) ? palette.accent : palette.line;
      context.globalAlpha = bar >= barOf(first) && bar <= barOf(this.step) ? 1 : 0.35;
      context.fillRect((bar / (bars.length - 1)) * (width - thickness), height - tall, thickness, tall);
    });
  }
}

/** @type {(title: string, added: number, removed: number, moved: number) => HTMLElement | false} */
function tally(title, added, removed, moved) {
  return (
    added + removed + moved > 0 &&
    make(
      "span.quiet",
      title,
      added > 0 && make("span.added", ` +${figure(added)}`),
      removed > 0 && make("span.removed", ` −${figure(removed)}`),
      moved > 0 && make("span.moved", ` ${figure(moved)} moved`),
    )
  );
}

// An exported page in a real browser, opened from disk.

import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

const puppeteer = createRequire(new URL("../../.ci/web/", import.meta.url))("puppeteer-core");

export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 760, deviceScaleFactor: 2, hasTouch: true };
/** Firefox has touch events and a coarse pointer only where it finds such a screen, or is told to. */
const FIREFOX_TOUCH = { "dom.w3c_touch_events.enabled": 1, "ui.primaryPointerCapabilities": 1 };
const PATIENCE_MS = 60_000;

export class Visit {
  /** The browser is given by the path of its program. */
  static async to(file, program, viewport) {
    const browser = await puppeteer.launch({
      browser: program.includes("firefox") ? "firefox" : "chrome",
      executablePath: program,
      // Chromium's sandbox is not to be had by root, nor in most containers.
      args: program.includes("firefox") ? [] : ["--no-sandbox"],
      extraPrefsFirefox: viewport.hasTouch ? FIREFOX_TOUCH : {},
      defaultViewport: viewport,
      timeout: PATIENCE_MS,
    });
    const visit = new Visit(browser, await browser.newPage());
    await visit.page.goto(pathToFileURL(file).href);
    return visit;
  }

  constructor(browser, page) {
    Object.assign(this, { browser, page, errors: [] });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => this.errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && this.errors.push(message.text()));
  }

  value(expression) {
    return this.page.evaluate(expression);
  }

  /** Until an expression is true and the graph is at rest. */
  async until(expression = "true") {
    const isTrue = `Boolean(window.graph?.shown && !graph.isBusy && (${expression}))`;
    await this.page.waitForFunction(isTrue, { polling: 50 }).catch(async () => {
      const state = await this.value("JSON.stringify([window.graph?.state, window.graph?.camera.transform])");
      throw new Error(`Never true: ${expression}\n${state}\n${this.errors.join("\n")}`);
    });
  }

  text(id) {
    return this.value(`document.getElementById("${id}").innerText`);
  }

  async keys(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  /** Tab, or with `backwards` Shift+Tab, to the first element that a selector matches. */
  async tabTo(selector, backwards = false) {
    if (backwards) await this.page.keyboard.down("Shift");
    for (let stops = 0; !(await this.value(`document.activeElement.matches("${selector}")`)); stops++) {
      if (stops > 50) throw new Error(`Tab never reaches ${selector}`);
      await this.keys("Tab");
    }
    if (backwards) await this.page.keyboard.up("Shift");
  }

  /** The middle of an element, or a share of the way across it. */
  placeOf(selector, across = 0.5) {
    return this.value(`(({ x, y, width, height }) => [x + width * ${across}, y + height / 2].map(Math.round))(
      document.querySelector("${selector}").getBoundingClientRect())`);
  }

  pointOf(node) {
    return this.value(`((n, t, box) => [box.x + n.x * t.k + t.x, box.y + n.y * t.k + t.y].map(Math.round))(
      graph.shown.scene.byId.get("${node}"), graph.camera.transform, stage.getBoundingClientRect())`);
  }

  async tap(place) {
    await this.page.touchscreen.tap(...(await place));
  }

  /** Each stroke is one finger's, from a point to another. */
  async swipe(...strokes) {
    const fingers = [];
    for (const { from } of strokes) fingers.push(await this.page.touchscreen.touchStart(...from));
    for (const share of [0.25, 0.5, 0.75, 1]) {
      for (const [at, { from, to }] of strokes.entries()) {
        await fingers[at].move(...from.map((start, axis) => Math.round(start + (to[axis] - start) * share)));
      }
    }
    for (const finger of fingers) await finger.end();
  }
}

// Every message between the page and whatever shows it: the desktop window, or nobody in an exported file.

/**
 * The state that the host owns. The page gets all of it when it is ready, and only the changed fields after that.
 * @typedef {object} State
 * @property {"light" | "dark"} theme
 * @property {boolean} reduceMotion
 * @property {boolean} singleClickOpens
 * @property {number} scene Rises when there is a new scene to fetch; 0 is none.
 * @property {number | null} step Null is the present.
 * @property {[number, number] | null} range The first and last step whose changes are marked.
 * @property {string} focus A node's id.
 * @property {string[]} lit
 * @property {string} find
 * @property {Record<string, number>} shades By file, how many entries came and went in the range.
 * @property {string} memo What the page last asked the host to remember.
 */

/**
 * @typedef {object} Bridge
 * @property {() => void} ready
 * @property {(patch: string) => void} changed The user changed this part of the state, given as JSON.
 * @property {(id: string) => void} openNode
 * @property {(path: string) => void} openFile
 * @property {(scene: number, key: string, positions: string) => void} keepPositions
 * @property {(text: string) => void} copy
 * @property {(scene: number, nodes: number, edges: number, matches: number) => void} drawn
 */

/**
 * @typedef {"fit" | "zoomIn" | "zoomOut" | "play" | "back" | "forward"
 *   | "nextMatch" | "previousMatch" | "arrange" | "takeKeyboard"} Command
 */
/** @typedef {Record<string, [number, number]>} Positions */

/**
 * @typedef {object} Update
 * @property {import("./scene.js").SceneData | null} whole Null if the differences build on the scene that is shown.
 * @property {Positions | null} positions Where the nodes of a whole scene were last left.
 * @property {import("./difference.js").Difference[]} differences
 */

/**
 * The data in an exported file (see graph/exporting.py).
 * @typedef {object} Export
 * @property {string} name
 * @property {string} agent Empty for notes that are no agent's.
 * @property {string} day The date of the latest change.
 * @property {import("./scene.js").SceneData[]} scenes Numbered from 1.
 * @property {number} first The number of the scene that the page opens on.
 */

/**
 * @typedef {object} Host
 * @property {Bridge} bridge
 * @property {Export | null} exported Null in the window.
 * @property {URL | string} worker
 * @property {(shown: number, wanted: number) => Promise<Update | null>} scene Null if a newer one is on its way.
 */

/**
 * @param {(patch: Partial<State>) => void} update
 * @param {(command: Command) => void} obey
 * @returns {Promise<Host>}
 */
export async function connect(update, obey) {
  const embedded = document.getElementById("export")?.textContent;
  if (embedded) return standalone(JSON.parse(embedded), update);
  const { QWebChannel, qt } = /** @type {any} */ (window);
  const channel = await new Promise((resolve) => new QWebChannel(qt.webChannelTransport, resolve));
  const { bridge } = channel.objects;
  bridge.updated.connect((/** @type {string} */ patch) => update(JSON.parse(patch)));
  bridge.commanded.connect(obey);
  return {
    bridge,
    exported: null,
    worker: new URL("layout/worker.js", import.meta.url),
    scene: async (shown, wanted) => (await fetch(`data/scene/${shown}/${wanted}`)).json(),
  };
}

/**
 * @param {Export} exported
 * @param {(patch: Partial<State>) => void} update
 * @returns {Host}
 */
function standalone(exported, update) {
  const dark = matchMedia("(prefers-color-scheme: dark)");
  const followTheme = () => update({ theme: dark.matches ? "dark" : "light" });
  const ignore = () => {};
  /** @type {Map<number, Positions>} */
  const positions = new Map();
  const ready = () => {
    dark.addEventListener("change", followTheme);
    followTheme();
    update({ scene: exported.first, reduceMotion: matchMedia("(prefers-reduced-motion)").matches });
  };
  return {
    bridge: {
      ready,
      copy: ignore,
      changed: ignore,
      openNode: ignore,
      openFile: ignore,
      keepPositions: (scene, _, kept) => positions.set(scene, JSON.parse(kept)),
      drawn: ignore,
    },
    exported,
    worker: import.meta.resolve("pmm/layout-worker"),
    scene: async (_, wanted) => ({
      whole: exported.scenes[wanted - 1],
      positions: positions.get(wanted) ?? {},
      differences: [],
    }),
  };
}

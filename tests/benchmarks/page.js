// Measurements inside the page. `graph` and `d3` are the page's own.

const nextFrame = () => new Promise(requestAnimationFrame);

async function framesPerSecond(change, seconds = 5) {
  const started = performance.now();
  let frames = 0;
  while (performance.now() - started < seconds * 1000 || frames < 5) {
    change(frames++, (performance.now() - started) / 1000);
    await nextFrame();
  }
  return frames / ((performance.now() - started) / 1000);
}

function swaying({ k, x, y }, time) {
  const zoom = 1.5 - 0.5 * Math.cos(time * 2);
  return { k: k * zoom, x: 500 + (x - 500) * zoom + 60 * Math.sin(time * 3), y: 350 + (y - 350) * zoom };
}

/** Over a sample of nodes: the share of their neighbours that are among their nearest, and how long their edges are. */
function readability(places) {
  const { nodes, kindWeights } = graph.shown.scene;
  const distance = (a, b) => Math.hypot(places[a].x - places[b].x, places[a].y - places[b].y);
  const [kept, lengths, apart] = [[], [], []];
  for (let index = 0; index < nodes.length; index += Math.ceil(nodes.length / 600)) {
    const edges = nodes[index].edges.filter((edge) => kindWeights[edge.kind]);
    const neighbours = [...new Set(edges.map(({ source, target }) => source.index + target.index - index))];
    const distances = Float64Array.from(nodes, (other) => distance(index, other.index)).sort();
    const near = distances[Math.min(nodes.length - 1, Math.max(30, 3 * neighbours.length))];
    kept.push(d3.mean(neighbours, (other) => Number(distance(index, other) <= near)));
    lengths.push(d3.mean(neighbours, (other) => distance(index, other)));
    apart.push(d3.mean(distances));
  }
  return { kept: 100 * d3.mean(kept), length: (100 * d3.mean(lengths)) / d3.mean(apart) };
}

window.benchmarks = {
  async zoom() {
    const start = graph.camera.transform;
    const rate = await framesPerSecond((_, time) => graph.camera.moveTo(swaying(start, time), true));
    graph.fit(true);
    return rate;
  },

  async scrub() {
    const { lastStep } = graph.shown.scene;
    const rate = await framesPerSecond((frame) => graph.slider.go(Math.round(lastStep * (0.75 + 0.25 * Math.cos(frame / 9)))));
    graph.slider.go(lastStep + 1);
    return rate;
  },

  async reorbit() {
    const busiest = graph.shown.scene.byImportance;
    if (!busiest.length) return 0;
    let turn = 0;
    const rate = await framesPerSecond(() => graph.arranger.isBusy || graph.change({ focus: busiest[turn++ % busiest.length].id }));
    graph.letGo();
    return rate;
  },

  async layout() {
    const started = performance.now();
    graph.arrangeAfresh();
    while (graph.arranger.isBusy) await new Promise((resolve) => setTimeout(resolve, 20));
    return { seconds: (performance.now() - started) / 1000, ...readability(graph.shown.scene.nodes) };
  },

  async stock() {
    const { nodes, edges, kindWeights } = graph.shown.scene;
    const bodies = nodes.map(() => ({}));
    const links = edges.filter((edge) => kindWeights[edge.kind]).map(({ source, target }) => ({ source: source.index, target: target.index }));
    const started = performance.now();
    const simulation = d3.forceSimulation(bodies).stop();
    simulation.force("link", d3.forceLink(links)).force("charge", d3.forceManyBody()).force("center", d3.forceCenter()).tick(300);
    return { seconds: (performance.now() - started) / 1000, ...readability(bodies) };
  },

  async svg() {
    const { scene, visible } = graph.shown;
    const start = graph.camera.transform;
    const group = d3.select("#stage").html("").append("svg").attr("width", "100%").attr("height", "100%").append("g");
    for (const { source, target } of scene.edges.filter((edge) => visible.edges[edge.index])) {
      const line = group.append("line").attr("stroke", "#999").attr("stroke-opacity", 0.6);
      line.attr("x1", source.x).attr("y1", source.y).attr("x2", target.x).attr("y2", target.y);
    }
    for (const { x, y, radius } of scene.nodes.filter((node) => visible.nodes[node.index])) {
      group.append("circle").attr("cx", x).attr("cy", y).attr("r", radius).attr("fill", "#69c");
    }
    await nextFrame().then(nextFrame);
    return framesPerSecond((_, time) => {
      const { k, x, y } = swaying(start, time);
      group.attr("transform", `translate(${x} ${y}) scale(${k})`);
    }, 10);
  },
};

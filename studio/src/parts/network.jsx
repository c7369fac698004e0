import { useStudio } from "../hooks.js";
import { cytoscape, useEffect, useRef } from "../libraries.js";
import { classes, printable, shorten } from "../text.js";

const CHARACTER_WIDTH = 7.3;
const MARGIN = 24;
const LARGEST_FIT = 1.15;

function styles(element) {
  const style = getComputedStyle(element);
  const [ink, muted, line, paper, accent, wash, bad, violet, font] = [
    "ink",
    "muted",
    "line-strong",
    "paper",
    "accent",
    "accent-wash",
    "bad",
    "violet",
    "mono",
  ].map((name) => style.getPropertyValue(`--${name}`).trim());
  const rules = {
    node: {
      label: "data(label)",
      width: "data(width)",
      height: 28,
      shape: "round-rectangle",
      color: ink,
      "background-color": paper,
      "border-color": line,
      "border-width": 1,
      "font-family": font,
      "font-size": 12,
      "text-valign": "center",
    },
    "node.told": { "background-color": wash, "border-color": accent },
    "node.chosen": { "border-style": "double", "border-width": 4 },
    "node.call": { "border-color": violet, color: violet },
    "node.missing": { "border-style": "dashed", "border-color": bad, color: bad },
    "node.constraint": { "border-color": bad, color: bad },
    "node.more": { "border-width": 0, "background-opacity": 0, color: muted },
    "node.focus": { "outline-color": accent, "outline-width": 2, "outline-offset": 2 },
    edge: {
      width: 1.3,
      "curve-style": "bezier",
      "line-color": line,
      "target-arrow-color": line,
      "target-arrow-shape": "triangle",
      "arrow-scale": 0.9,
    },
    "edge.negative": { "line-style": "dashed", "line-color": bad, "target-arrow-color": bad },
    "edge.aggregate": { "line-color": violet, "target-arrow-color": violet },
    ".faded": { opacity: 0.35 },
  };
  return Object.entries(rules).map(([selector, style]) => ({ selector, style }));
}

function fit(graph) {
  graph.resize().fit(MARGIN);
  if (graph.zoom() > LARGEST_FIT) graph.zoom(LARGEST_FIT).center();
}

/** Lays the graph out in the direction in which it can be drawn largest. */
function arrange(graph, directions) {
  function zoomIn(rankDir) {
    graph
      .layout({ name: "dagre", rankDir, nodeSep: 14, rankSep: 40, fit: false, useDagreEdgeControlPoints: true })
      .run();
    fit(graph);
    return graph.zoom();
  }
  const zooms = directions.map(zoomIn);
  const best = directions[zooms.indexOf(Math.max(...zooms))];
  if (best !== directions.at(-1)) zoomIn(best);

  // An edge that passes other nodes bends around them.
  for (const edge of graph.edges().filter((each) => !each.isLoop())) {
    const [weights, distances] = [edge.scratch("controlPointWeights"), edge.scratch("controlPointDistances")];
    if (weights?.length > 1) {
      edge.style({
        "curve-style": "unbundled-bezier",
        "control-point-weights": weights,
        "control-point-distances": distances,
      });
    } else if (best === "LR" && edge.source().position("x") < edge.target().position("x")) {
      edge.style({ "source-endpoint": "50% 0", "target-endpoint": "-50% 0" });
    }
  }
  fit(graph);
}

/** Nodes are `{id, label, kind}`, and edges `{from, to, kind}`. With `fade`, all recedes but what `focus` reads and changes. */
export function Network({ nodes, edges, focus, fade, loading, directions = ["LR"], label, onPick }) {
  const { theme } = useStudio();
  const [box, graph, pick] = [useRef(), useRef(), useRef()];
  pick.current = onPick;

  useEffect(() => {
    const drawn = cytoscape({
      container: box.current,
      maxZoom: 2.5,
      autounselectify: true,
      boxSelectionEnabled: false,
    });
    graph.current = drawn;
    drawn.on("tap", ({ target }) => pick.current(target !== drawn && target.isNode() ? target.id() : null));
    const sizes = new ResizeObserver(([{ contentRect }]) => contentRect.width && fit(drawn));
    sizes.observe(box.current);
    return () => (sizes.disconnect(), drawn.destroy());
  }, []);

  useEffect(() => void graph.current.style(styles(box.current)), [theme]);

  const shape = JSON.stringify([nodes, edges]);
  useEffect(() => {
    graph.current.elements().remove();
    graph.current.add([
      ...nodes.map(({ id, label, kind }) => {
        const text = printable(shorten(label, 30));
        return { data: { id, label: text, width: text.length * CHARACTER_WIDTH + 20 }, classes: kind };
      }),
      ...edges.map(({ from, to, kind }) => ({ data: { source: from, target: to }, classes: kind })),
    ]);
    arrange(graph.current, directions);
  }, [shape]);

  useEffect(() => {
    const all = graph.current.elements().removeClass("focus faded");
    const node = graph.current.getElementById(focus ?? "").addClass("focus");
    if (fade && node.nonempty()) all.difference(node.closedNeighborhood().union(node.successors())).addClass("faded");
  }, [shape, focus]);

  return (
    <div class={classes("network", loading && "loading")}>
      <div class="canvas" ref={box} role="img" aria-label={label} />
      <button class="fit" onClick={() => fit(graph.current)}>
        Fit
      </button>
    </div>
  );
}

export const Legend = ({ entries }) => (
  <p class="legend">
    {Object.entries(entries).map(([kind, text]) => (
      <span key={kind}>
        <i class={kind} /> {text}
      </span>
    ))}
  </p>
);

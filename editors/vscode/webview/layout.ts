/** Places a graph's blocks, edges and map boxes with dagre. Knows nothing of the DOM. */

import { Graph as DagreGraph, layout as placeWithDagre } from "@dagrejs/dagre";
import type { Block, Edge, Graph } from "../src/protocol";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Positioned by its top left corner. */
export type Rectangle = Point & Size;

export interface Layout extends Size {
  blocks: Map<string, Rectangle>;
  /** By the key of the map whose items they stand for, outer boxes first. */
  boxes: Map<string, Rectangle & { caption: Rectangle }>;
  /** In the order of the graph's edges. */
  edges: Route[];
}

interface Route {
  points: Point[];
  label: Rectangle;
}

export interface Measure {
  block(block: Block): Size;
  label(edge: Edge): Size;
  caption(map: Block): Size;
}

const CAPTION_INSET = 10;

// The prefixes keep a map apart from its box, and users' ids from the names of dagre's own nodes.
const blockNode = (key: string) => `block ${key}`;
const boxNode = (key: string) => `box ${key}`;

export function layOut(graph: Graph, measure: Measure): Layout {
  const dagre = new DagreGraph({ compound: true, multigraph: true });
  dagre.setGraph({ rankdir: "TB", ranksep: 38, nodesep: 28, edgesep: 24, marginx: 16, marginy: 16 });

  const maps = new Set<string>();
  for (const block of graph.blocks) {
    let parent: string | undefined;
    for (const map of block.context) {
      if (!maps.has(map)) dagre.setNode(boxNode(map), {}).setParent(boxNode(map), parent);
      maps.add(map);
      parent = boxNode(map);
    }
    dagre.setNode(blockNode(block.key), measure.block(block)).setParent(blockNode(block.key), parent);
  }
  const edges = graph.edges.map((edge, index) => {
    const name = { v: blockNode(edge.from), w: blockNode(edge.to), name: String(index) };
    dagre.setEdge(name, { ...measure.label(edge), labelpos: "c" });
    return name;
  });

  placeWithDagre(dagre, { customOrder: (ranked, order) => order(ranked, { constraints: sides(graph, ranked) }) });

  const routes = edges.map((name) => ({ points: dagre.edge(name).points, label: fromCentre(dagre.edge(name)) }));
  const obstacles = routes.flatMap(footprint);
  const boxes: Layout["boxes"] = new Map();
  const outermostFirst = graph.blocks.toSorted((a, b) => a.context.length - b.context.length);
  for (const map of outermostFirst.filter(({ key }) => maps.has(key))) {
    const box = fromCentre(dagre.node(boxNode(map.key)));
    boxes.set(map.key, { ...box, caption: freestCorner(box, measure.caption(map), obstacles) });
  }
  return {
    width: dagre.graph().width,
    height: dagre.graph().height,
    blocks: new Map(graph.blocks.map(({ key }) => [key, fromCentre(dagre.node(blockNode(key)))])),
    boxes,
    edges: routes,
  };
}

/** Equal for graphs that differ only in what moves nothing: faults, positions in the text, and how far a run is. */
export function shapeOf({ blocks, edges }: Graph): string {
  return JSON.stringify([
    blocks.map(({ key, id, name, kind, context, run }) => [key, id, name, kind, context, run?.error]),
    edges,
  ]);
}

/** Keeps the wire into `left` to the left of that into `right`. By now dagre has cut each wire into nodes of its own. */
function sides({ edges }: Graph, ranked: DagreGraph): { left: string; right: string }[] {
  const lastNodes = new Map<string, string>();
  for (const { v, w, name } of ranked.edges()) {
    const edge = edges[Number(name)];
    if (edge && w === blockNode(edge.to)) lastNodes.set(`${edge.input} ${edge.to}`, v);
  }
  return edges.flatMap(({ input, to }) => {
    const [left, right] = [lastNodes.get(`left ${to}`), lastNodes.get(`right ${to}`)];
    return input === "left" && left && right ? [{ left, right }] : [];
  });
}

function fromCentre({ x, y, width, height }: Point & Size): Rectangle {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

/** dagre leaves no room for a box's caption, so it sits on the border where it hides the least. */
function freestCorner(box: Rectangle, size: Size, obstacles: Rectangle[]): Rectangle {
  const [width, height] = [Math.min(size.width, box.width - 2 * CAPTION_INSET), size.height];
  const corners = [box.y, box.y + box.height].flatMap((y) =>
    [box.x + CAPTION_INSET, box.x + box.width - CAPTION_INSET - width].map((x) => ({
      x,
      y: y - height / 2,
      width,
      height,
    })),
  );
  const hidden = (corner: Rectangle) => obstacles.filter((obstacle) => overlap(corner, obstacle)).length;
  return corners.reduce((best, corner) => (hidden(corner) < hidden(best) ? corner : best));
}

/** The label, and a rectangle around each stretch of the line. */
function footprint({ points, label }: Route): Rectangle[] {
  const stretches = points.map((to, index) => {
    const from = points[index - 1] ?? to;
    const [width, height] = [Math.abs(to.x - from.x), Math.abs(to.y - from.y)];
    return { x: Math.min(from.x, to.x), y: Math.min(from.y, to.y), width, height };
  });
  return [label, ...stretches];
}

function overlap(a: Rectangle, b: Rectangle): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
}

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
  boxes: Map<string, Rectangle>;
  /** In the order of the graph's edges. */
  edges: { points: Point[]; label: Rectangle }[];
}

export interface Measure {
  block(block: Block): Size;
  label(edge: Edge): Size;
}

export function layOut(graph: Graph, measure: Measure): Layout {
  const dagre = new DagreGraph({ compound: true, multigraph: true });
  dagre.setGraph({ rankdir: "TB", ranksep: 26, nodesep: 28, edgesep: 24, marginx: 16, marginy: 16 });
  // The prefixes keep a map apart from its box, and users' ids from the names of dagre's own nodes.
  const blockNode = (key: string) => `block ${key}`;
  const boxNode = (key: string) => `box ${key}`;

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

  placeWithDagre(dagre);

  return {
    width: dagre.graph().width,
    height: dagre.graph().height,
    blocks: new Map(graph.blocks.map(({ key }) => [key, fromCentre(dagre.node(blockNode(key)))])),
    boxes: new Map([...maps].map((key) => [key, fromCentre(dagre.node(boxNode(key)))])),
    edges: edges.map((name) => ({ points: dagre.edge(name).points, label: fromCentre(dagre.edge(name)) })),
  };
}

/** Equal for graphs that differ only in faults, run state and positions in the text, which move nothing. */
export function shapeOf({ blocks, edges }: Graph): string {
  return JSON.stringify([blocks.map(({ key, id, name, kind, context }) => [key, id, name, kind, context]), edges]);
}

function fromCentre({ x, y, width, height }: Point & Size): Rectangle {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

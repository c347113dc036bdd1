/** The script of the graph's webview. */

import { select } from "d3-selection";
import type { FromWebview, ToWebview } from "../src/graph/messages";
import { count, reason } from "../src/text";
import { draw, measure } from "./draw";
import { type Layout, layOut, shapeOf } from "./layout";
import { Viewport } from "./viewport";

/** dagre takes seconds beyond this, on every edit. */
const MOST_BLOCKS = 500;

const host = acquireVsCodeApi();
const viewport = new Viewport();
let shown: { uri: string; shape: string; layout: Layout } | undefined;

function send(message: FromWebview): void {
  host.postMessage(message);
}

/** Returns the text to show instead, when there can be no drawing. */
function show({ uri, graph }: ToWebview): string | undefined {
  if (!graph) return "Open a Spade pipeline to see its graph.";
  const size = graph.blocks.length;
  if (size === 0) return "This pipeline has no blocks yet.";
  if (size > MOST_BLOCKS) return `${count(size, "block")} are too many to draw.\n\n${graph.outline}`;
  try {
    const shape = shapeOf(graph);
    const layout = shape === shown?.shape ? shown.layout : layOut(graph, measure);
    draw(graph, layout, (key) => send({ type: "jump", key }));
    viewport.show(layout, uri !== shown?.uri);
    shown = { uri, shape, layout };
    return undefined;
  } catch (error) {
    return `This graph could not be drawn: ${reason(error)}\n\n${graph.outline}`;
  }
}

window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  const notice = show(data);
  select("#notice")
    .property("hidden", !notice)
    .text(notice ?? "");
  select("body").classed("no-drawing", Boolean(notice));
});
send({ type: "ready" });

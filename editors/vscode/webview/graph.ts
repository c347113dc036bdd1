/** The script of the graph's webview. */

import { select } from "d3-selection";
import type { FromWebview, ToWebview } from "../src/graph/messages";
import type { Graph } from "../src/protocol";
import { count, reason } from "../src/text";
import { draw, measure } from "./draw";
import { type Layout, layOut, shapeOf } from "./layout";
import { Viewport } from "./viewport";

/** dagre takes seconds beyond this, on every edit. */
const MOST_BLOCKS = 500;

const host = acquireVsCodeApi();
const viewport = new Viewport();
let shown: { uri: string; shape: string; layout: Layout } | undefined;
/** The last that had no syntax error. */
let whole: ToWebview | undefined;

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
    draw(graph, layout, {
      jump: (key) => send({ type: "jump", key }),
      showResult: (id) => send({ type: "showResult", id }),
    });
    viewport.show(layout, uri !== shown?.uri);
    shown = { uri, shape, layout };
    return undefined;
  } catch (error) {
    return `This graph could not be drawn: ${reason(error)}\n\n${graph.outline}`;
  }
}

function markSyntaxError(error: Graph["syntaxError"], isEarlierGraph: boolean): void {
  const state = isEarlierGraph ? "This is the graph from before it." : "Blocks and wires may be missing.";
  select("#syntax-error")
    .property("hidden", !error)
    .attr("title", error?.message ?? null)
    .text(error ? `Line ${error.range.start.line + 1} has a syntax error. ${state}` : "");
  select("body").classed("unsure", Boolean(error));
}

select("#syntax-error").on("click", () => send({ type: "jumpToSyntaxError" }));
window.addEventListener("message", ({ data }: MessageEvent<ToWebview>) => {
  // What is read around a syntax error is not the pipeline, so the drawing stays as it was.
  const error = data.graph?.syntaxError;
  if (!error) whole = data;
  const earlier = error && whole?.graph && whole.uri === data.uri ? whole : undefined;
  markSyntaxError(error, Boolean(earlier));
  const notice = show(earlier ?? data);
  select("#notice")
    .property("hidden", !notice)
    .text(notice ?? "");
  select("body").classed("no-drawing", Boolean(notice));
});
send({ type: "ready" });

/** Turns a laid-out graph into elements. Users' text is only ever set as text. */

import { select } from "d3-selection";
import { curveBasis, line } from "d3-shape";
import type { Block, Edge, Graph } from "../src/protocol";
import { count } from "../src/text";
import type { Layout, Measure, Point, Rectangle } from "./layout";

const BLOCK = { height: 72, padding: 26, minWidth: 220, maxWidth: 380, buttonWidth: 26, kindWidth: 56 };
const ERROR = { lineHeight: 15, mostLines: 3, maxWidth: 300 };
const LABEL = { height: 16, padding: 8, maxWidth: 240 };
const CAPTION = { height: 18, padding: 16 };
const TABLE_ICON = "M1.5 2.5h13v11h-13zM1.5 6.5h13M1.5 10h13M6.5 2.5v11";

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);
const ruler = document.createElement("canvas").getContext("2d");

export const measure: Measure = {
  // The status has two rows of its own, so a run moves nothing until a block fails.
  block({ id, name, kind, run }) {
    const first = textWidth(id, "600 13px") + BLOCK.buttonWidth;
    const second = textWidth(name, "11px") + (kind === "standard" ? 0 : BLOCK.kindWidth);
    const error = textWidth(run?.error ?? "", "11px");
    const content = Math.max(first, second, Math.min(error, ERROR.maxWidth));
    const width = Math.min(Math.max(BLOCK.minWidth, content + BLOCK.padding), BLOCK.maxWidth);
    const lines = Math.min(Math.ceil(error / (width - BLOCK.padding)), ERROR.mostLines);
    return { width, height: BLOCK.height + lines * ERROR.lineHeight };
  },
  label: (edge) => ({
    width: Math.min(textWidth(edgeLabel(edge), "11px") + LABEL.padding, LABEL.maxWidth),
    height: LABEL.height,
  }),
  caption: (map) => ({ width: textWidth(caption(map), "11px") + CAPTION.padding, height: CAPTION.height }),
};

interface Actions {
  jump(key: string): void;
  showResult(id: string): void;
}

export function draw(graph: Graph, layout: Layout, actions: Actions): void {
  drawBoxes(graph, layout);
  drawEdges(graph, layout);
  drawBlocks(graph, layout, actions);
}

function drawBoxes({ blocks }: Graph, layout: Layout): void {
  select("#boxes")
    .selectAll<HTMLElement, unknown>("div")
    .data(layout.boxes.values())
    .join("div")
    .attr("class", "box")
    .each(placeAt((box) => box));
  select("#captions")
    .selectAll<HTMLElement, unknown>("span")
    .data(blocks.filter(({ key }) => layout.boxes.has(key)))
    .join("span")
    .attr("class", "caption")
    .attr("title", ({ id }) => `These blocks run once for each item of ${id}`)
    .text(caption)
    .each(placeAt(({ key }) => layout.boxes.get(key)?.caption));
}

function drawEdges({ edges }: Graph, layout: Layout): void {
  select("#edges")
    .selectAll("path")
    .data(edges)
    .join("path")
    .attr("class", (edge) => `edge ${edgeStyle(edge)}`)
    .attr("marker-end", "url(#arrow)")
    .attr("d", (_, index) => curve(layout.edges[index]?.points ?? []));
  select("#labels")
    .selectAll<HTMLElement, unknown>("span")
    .data(edges)
    .join("span")
    .attr("class", (edge) => `label ${edgeStyle(edge)}`)
    .attr("title", (edge) => edgeLabel(edge) + (edge.broadcast ? ", shared by every item" : ""))
    .text(edgeLabel)
    .each(placeAt((_, index) => layout.edges[index]?.label));
}

function drawBlocks({ blocks }: Graph, layout: Layout, actions: Actions): void {
  const nodes = select("#blocks")
    .selectAll<HTMLDivElement, Block>(".node")
    .data(blocks, ({ key }) => key)
    .join((enter) => {
      const node = enter.append("div").attr("class", "node");
      const button = node.append("button").attr("class", "block");
      for (const part of ["id", "name", "kind", "status", "error"]) button.append("span").attr("class", part);
      const icon = node.append("button").attr("class", "result").attr("title", "Show the result").append("svg");
      icon.attr("viewBox", "0 0 16 16").attr("aria-hidden", true).append("path").attr("d", TABLE_ICON);
      return node;
    })
    .each(placeAt(({ key }) => layout.blocks.get(key)));
  nodes
    .select(".result")
    .property("hidden", ({ id }) => !id)
    .attr("aria-label", ({ id }) => `Show the result of ${id}`)
    .on("click", (_, { id }) => actions.showResult(id));
  const buttons = nodes
    .select(".block")
    .attr("data-state", (block) => status(block).state)
    .attr("title", tooltip)
    .on("click", (_, { key }) => actions.jump(key));
  buttons.select(".id").text(({ id }) => id || "(no id)");
  buttons.select(".status").text((block) => status(block).text);
  buttons.select(".error").text(({ run }) => run?.error ?? "");
  buttons.select(".name").text(({ name }) => name);
  buttons.select(".kind").text(({ kind }) => (kind === "standard" ? "" : kind));
}

/** Colour never stands alone: each state has its words. */
function status({ problems, run }: Block): { state: string; text: string } {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  if (errors > 0 && run?.state !== "failed") return { state: "error", text: count(errors, "error") };
  const warned = problems.length + (run?.warnings?.length ?? 0);
  const warnings = warned > 0 ? count(warned, "warning") : "";
  if (!run) return { state: warnings ? "warning" : "idle", text: warnings };
  if (run.outOfDate?.length && !run.error) return { state: "outdated", text: run.text };
  if (run.state !== "done" && run.state !== "cached") return run;
  if (warnings) return { state: "warning", text: `${warnings}, ${run.text}` };
  return run.partial ? { state: "warning", text: run.text } : run;
}

function tooltip({ id, name, problems, run }: Block): string {
  const faults = problems.map(({ severity, message }) => `${severity}: ${message}`);
  const warnings = run?.warnings?.map((message) => `warning: ${message}`) ?? [];
  const state = run?.outOfDate?.length ? `out of date: ${run.outOfDate.join("; ")}` : run?.text;
  return [`${id} (${name})`, state, run?.error, ...faults, ...warnings].filter(Boolean).join("\n");
}

function caption({ id }: Block): string {
  return `per item of ${id}`;
}

function edgeLabel({ output, input }: Edge): string {
  return input === null ? "not wired" : `${output} → ${input}`;
}

function edgeStyle({ input, broadcast }: Edge): string {
  return input === null ? "unwired" : broadcast ? "broadcast" : "wired";
}

function placeAt<Datum>(where: (datum: Datum, index: number) => Rectangle | undefined) {
  return function (this: HTMLElement, datum: Datum, index: number) {
    const { x = 0, y = 0, width = 0, height = 0 } = where(datum, index) ?? {};
    Object.assign(this.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
  };
}

function textWidth(text: string, font: string): number {
  if (!ruler) throw new Error("this browser cannot measure text");
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return Math.ceil(ruler.measureText(text).width);
}

/** Turns a laid-out graph into elements. Users' text is only ever set as text. */

import { select } from "d3-selection";
import { curveBasis, line } from "d3-shape";
import type { Block, Edge, Graph } from "../src/protocol";
import { count } from "../src/text";
import type { Layout, Measure, Point, Rectangle } from "./layout";

const BLOCK = { height: 46, padding: 26, minWidth: 190, maxWidth: 380, statusWidth: 126, kindWidth: 56 };
const LABEL = { height: 16, padding: 8, maxWidth: 240 };
const CAPTION = { height: 18, padding: 16 };

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);
const ruler = document.createElement("canvas").getContext("2d");

export const measure: Measure = {
  // There is always room for a status, so that a run moves nothing.
  block({ id, name, kind }) {
    const first = textWidth(id, "600 13px") + BLOCK.statusWidth;
    const second = textWidth(name, "11px") + (kind === "standard" ? 0 : BLOCK.kindWidth);
    const width = Math.max(BLOCK.minWidth, Math.max(first, second) + BLOCK.padding);
    return { width: Math.min(width, BLOCK.maxWidth), height: BLOCK.height };
  },
  label: (edge) => ({
    width: Math.min(textWidth(edgeLabel(edge), "11px") + LABEL.padding, LABEL.maxWidth),
    height: LABEL.height,
  }),
  caption: (map) => ({ width: textWidth(caption(map), "11px") + CAPTION.padding, height: CAPTION.height }),
};

export function draw(graph: Graph, layout: Layout, onJump: (key: string) => void): void {
  drawBoxes(graph, layout);
  drawEdges(graph, layout);
  drawBlocks(graph, layout, onJump);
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

function drawBlocks({ blocks }: Graph, layout: Layout, onJump: (key: string) => void): void {
  const buttons = select("#blocks")
    .selectAll<HTMLButtonElement, Block>("button")
    .data(blocks, ({ key }) => key)
    .join((enter) => {
      const button = enter.append("button").attr("class", "block");
      for (const part of ["id", "status", "name", "kind"]) button.append("span").attr("class", part);
      return button;
    })
    .attr("data-state", (block) => status(block).state)
    .attr("title", tooltip)
    .on("click", (_, { key }) => onJump(key))
    .each(placeAt(({ key }) => layout.blocks.get(key)));
  buttons.select(".id").text(({ id }) => id || "(no id)");
  buttons.select(".status").text((block) => status(block).text);
  buttons.select(".name").text(({ name }) => name);
  buttons.select(".kind").text(({ kind }) => (kind === "standard" ? "" : kind));
}

/** Colour never stands alone: each state has its words. */
function status({ problems, run }: Block): { state: string; text: string } {
  const errors = problems.filter(({ severity }) => severity === "error").length;
  if (errors > 0 && run?.state !== "failed") return { state: "error", text: count(errors, "error") };
  if (run?.partial && run.state !== "failed") return { state: "warning", text: run.text };
  if (run) return run;
  if (problems.length > 0) return { state: "warning", text: count(problems.length, "warning") };
  return { state: "idle", text: "" };
}

function tooltip({ id, name, problems, run }: Block): string {
  const faults = problems.map(({ severity, message }) => `${severity}: ${message}`);
  return [`${id} (${name})`, ...(run ? [run.text] : []), ...faults].join("\n");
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

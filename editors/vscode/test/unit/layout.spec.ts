import { expect, test } from "@playwright/test";
import type { Block, Graph } from "../../src/protocol";
import { layOut, type Rectangle, shapeOf } from "../../webview/layout";

const text = () => ({ width: 80, height: 16 });
const measure = { block: () => ({ width: 200, height: 40 }), label: text, caption: text };

/** `contexts` gives each block's enclosing maps, and a wire is written `from>to` or `from>to>input`. */
function graph(contexts: Record<string, string[]>, wires: string[]): Graph {
  const start = { line: 0, character: 0 };
  const range = { start, end: start };
  const blocks = Object.entries(contexts).map(
    ([key, context]): Block => ({
      key,
      id: key,
      name: "a.b",
      kind: "standard",
      context,
      range,
      problems: [],
      run: null,
    }),
  );
  const edges = wires.map((wire) => {
    const [from = "", to = "", input = "in"] = wire.split(">");
    return { from, to, output: "out", input, broadcast: false };
  });
  return { outline: "", blocks, edges };
}

function encloses(outer?: Rectangle, inner?: Rectangle): boolean {
  if (!outer || !inner) throw new Error("not laid out");
  const within = (axis: "x" | "y", size: "width" | "height") =>
    outer[axis] < inner[axis] && inner[axis] + inner[size] < outer[axis] + outer[size];
  return within("x", "width") && within("y", "height");
}

test("a box holds exactly the blocks that run inside its map", () => {
  const contexts = { model: [], M1: [], M2: ["M1"], X: ["M1", "M2"], R2: ["M1"], R1: [] };
  const { blocks, boxes } = layOut(graph(contexts, ["M1>M2", "M2>X", "model>X", "X>R2", "R2>R1"]), measure);
  const inside = (map: string) => [...blocks.keys()].filter((key) => encloses(boxes.get(map), blocks.get(key)));
  expect(inside("M1")).toEqual(["M2", "X", "R2"]);
  expect(inside("M2")).toEqual(["X"]);
  expect(encloses(boxes.get("M1"), boxes.get("M2"))).toBe(true);
});

test("a box's caption moves to a border that no wire crosses", () => {
  const wide = { ...measure, caption: () => ({ width: 200, height: 16 }) };
  const box = layOut(graph({ M: [], X: ["M"] }, ["M>X"]), wide).boxes.get("M");
  expect(box?.caption.y).toBe(box && box.y + box.height - 8);
});

test("cycles, loops, parallel edges and awkward ids all get a place", () => {
  const wires = ["a>constructor", "a>constructor", "constructor>a", "a>a"];
  const { edges } = layOut(graph({ a: [], constructor: [] as string[] }, wires), measure);
  const places = edges.map(({ label }) => `${label.x},${label.y}`);
  expect(new Set(places).size).toBe(wires.length);
  expect(places.join()).not.toContain("NaN");
});

test("the wire into `left` comes from the left, in whatever order the pipeline has them", () => {
  const cases: [Record<string, string[]>, string[]][] = [
    [{ a: [], b: [], join: [] }, []],
    [{ top: [], b: [], a: [], join: [] }, ["top>b", "top>a"]],
    [{ top: [], a: [], b: [], join: [] }, ["top>a"]],
    [{ M: [], a: ["M"], b: [], join: ["M"] }, ["M>a"]],
  ];
  for (const [contexts, others] of cases) {
    for (const [left, right] of ["ab", "ba"]) {
      const wires = [`${left}>join>left`, `${right}>join>right`];
      for (const listed of [wires, wires.toReversed()]) {
        const { edges } = layOut(graph(contexts, [...listed, ...others]), measure);
        const [fromLeft, fromRight] = wires.map((wire) => edges[listed.indexOf(wire)]?.points.at(-2)?.x ?? Number.NaN);
        expect(fromLeft, [...listed, ...others].join()).toBeLessThan(fromRight ?? Number.NaN);
      }
    }
  }
});

test("a run does not change the shape, but a wire does", () => {
  const idle = graph({ a: [], b: [] }, ["a>b"]);
  const blocks = idle.blocks.map((block): Block => ({ ...block, run: { state: "running", text: "running" } }));
  expect(shapeOf({ ...idle, blocks })).toBe(shapeOf(idle));
  expect(shapeOf({ ...idle, edges: [] })).not.toBe(shapeOf(idle));
});

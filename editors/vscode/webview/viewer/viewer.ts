/** The script of the viewer's webview. */

import { select, selectAll } from "d3-selection";
import { count } from "../../src/text";
import type { Action, Heading, Place, ToViewer } from "../../src/viewer/messages";
import type { Content, Outline } from "../../src/viewer/protocol";
import { Grid } from "./grid";
import { host, send, settle } from "./host";

const SEARCH_MILLISECONDS = 300;
const OUTLINE_MARGIN = 40;
const SMALL_PIXELS = 256;
const NOTHING: Content = { facts: [], notes: [] };

const grid = new Grid(select<HTMLElement, unknown>("#grid").node() as HTMLElement, showProgress);
let searchTimer: number | undefined;
let shownPart = "";

function button(action: Action) {
  return select(`[data-action=${action}]`);
}

function ordinal(place: Place): string {
  return `${(place.index + 1).toLocaleString("en")} of ${place.count.toLocaleString("en")}`;
}

function showHeading({ target, result, items, files, failedItems, isRunning }: Heading): void {
  host.setState(target);
  const part = JSON.stringify([result.item, result.file]);
  if (part !== shownPart) grid.rewind();
  shownPart = part;
  const isPreview = result.origin === "preview";
  const origin = isPreview && !result.hasRun ? `${result.heading}, not run yet` : result.heading;
  select("#origin").property("hidden", false).classed("preview", isPreview).text(origin);

  select("#items").property("hidden", items.count === 0);
  button("pickItem").text(`Item ${ordinal(items)}: ${result.item.join(" > ")}`);
  button("previousItem").property("disabled", items.index <= 0);
  button("nextItem").property("disabled", items.index >= items.count - 1);
  select("#failed").text(failedItems ? `${count(failedItems, "item")} failed` : "");
  button("pickFile")
    .property("hidden", files.count < 2)
    .text(`File ${ordinal(files)}: ${result.file}`);

  button("openFile").property("hidden", !result.path || /\.(parquet|pq|tiff?)$/i.test(result.path));
  button("togglePreview")
    .property("hidden", !result.hasRun || (!isPreview && result.outOfDate.length === 0))
    .text(isPreview ? "Show Last Run" : "Show Live Preview");
  button("run")
    .property("hidden", !isRunning && !isPreview && result.outOfDate.length === 0 && result.remarks.length === 0)
    .property("disabled", isRunning)
    .text(isRunning ? "Running…" : "Run Up to Here");
  const outOfDate = result.outOfDate.length > 0 ? [`Out of date: ${result.outOfDate.join("; ")}.`] : [];
  showLines("#warnings", [...outOfDate, ...result.remarks]);
}

function showContent({ facts, notes, table, outline, image, text }: Content): void {
  showLines("#notes", notes);
  showProgress("");
  select("#facts").text(facts.join(" · "));
  select("#picture")
    .property("hidden", !image)
    .select<HTMLImageElement>("img")
    .attr("src", image ?? null)
    .on("load", function () {
      fitPicture(this);
    });
  select("#text")
    .property("hidden", text === undefined)
    .text(text ?? "");
  selectAll("#outline, #outline-toggle").property("hidden", !outline);
  if (outline) drawOutline(outline);
  selectAll("#grid, #search").property("hidden", !table);
  if (table) grid.show(table);
  else grid.clear();
}

function fitPicture(picture: HTMLImageElement): void {
  const { naturalWidth: width, naturalHeight: height } = picture;
  select(picture)
    .style("--ratio", width / height)
    .classed("small", Math.max(width, height) < SMALL_PIXELS);
}

function drawOutline({ width, height, ...paths }: Outline): void {
  const box = [-OUTLINE_MARGIN, -OUTLINE_MARGIN, width + 2 * OUTLINE_MARGIN, height + 2 * OUTLINE_MARGIN];
  const drawing = select("#outline svg").attr("viewBox", box.join(" "));
  for (const [kind, path] of Object.entries(paths)) drawing.select(`.${kind}`).attr("d", path);
}

function showLines(selector: string, lines: string[]): void {
  select(selector)
    .selectAll("p")
    .data(lines)
    .join("p")
    .text((line) => line);
}

function showProgress(text: string): void {
  select("#progress").text(text);
}

function receive(message: ToViewer): void {
  if (message.type === "answer") settle(message);
  else if (message.type === "heading") showHeading(message);
  else if (message.type === "content") showContent(message.content);
  else if (message.type === "loading") showProgress("Reading…");
  else {
    selectAll("#origin, #items, header > button, #actions button").property("hidden", true);
    showLines("#warnings", [message.message]);
    showContent(NOTHING);
  }
  // The rows of another item must not pass for this one's while it loads.
  if (message.type === "loading" || message.type === "content") {
    select("main").classed("loading", message.type === "loading");
  }
}

selectAll<HTMLElement, unknown>("[data-action]").on("click", function () {
  send({ type: "action", action: this.dataset.action as Action });
});
select<HTMLInputElement, unknown>("#search").on("input", function () {
  clearTimeout(searchTimer);
  searchTimer = window.setTimeout(() => grid.find(this.value), SEARCH_MILLISECONDS);
});
select<HTMLElement, unknown>("#outline-toggle").on("click", function () {
  this.ariaPressed = String(!document.body.classList.toggle("no-outline"));
});
window.addEventListener("keydown", (event) => {
  if ((event.ctrlKey || event.metaKey) && event.key === "f") select<HTMLElement, unknown>("#search").node()?.focus();
});
window.addEventListener("message", ({ data }: MessageEvent<ToViewer>) => receive(data));
send({ type: "ready" });

/** A column's header: its name, its type, and a chart of its values. */

import type { IHeaderComp, IHeaderParams } from "ag-grid-community";
import { create, type Selection } from "d3-selection";
import { count } from "../../src/text";
import type { Column, Distribution } from "../../src/viewer/protocol";

export interface HeaderParams {
  heading: Column;
  /** Undefined if it was cancelled, or has failed. */
  distribution(): Promise<Distribution | undefined>;
}

type Box = Selection<HTMLDivElement, undefined, null, undefined>;

const VALUES_SHOWN = 3;
const ARROWS = { asc: "↑", desc: "↓" };

export class ColumnHeader implements IHeaderComp {
  private readonly element = create("div").attr("class", "column");

  init(params: IHeaderParams & HeaderParams): void {
    const { heading, column } = params;
    const title = this.element.append("div").attr("class", "title");
    title.append("span").attr("class", "name").attr("title", heading.name).text(heading.name);
    const arrow = title.append("span").attr("class", "arrow");
    const showOrder = () => arrow.text(ARROWS[column.getSort() as keyof typeof ARROWS] ?? "");
    showOrder();
    column.addEventListener("sortChanged", showOrder);
    this.destroy = () => column.removeEventListener("sortChanged", showOrder);
    if (heading.isSortable) this.element.classed("sortable", true).on("click", () => params.progressSort());

    const type = this.element.append("div").attr("class", "type").text(heading.type);
    const chart = this.element.append("div").attr("class", "chart");
    const summary = this.element.append("div").attr("class", "summary");
    void params.distribution().then((found) => {
      if (!found) return;
      if (found.missing) type.text(`${heading.type}, ${found.missing.toLocaleString("en")} null`);
      // Without bars, there is room for a summary of several lines.
      (found.bars.length > 0 ? summary.attr("title", found.summary) : chart).text(found.summary);
      (found.kind === "histogram" ? drawHistogram : drawValues)(chart.classed(found.kind, true), found);
    });
  }

  getGui(): HTMLElement {
    return this.element.node() as HTMLElement;
  }

  refresh(): boolean {
    return false;
  }

  destroy?(): void;
}

function drawHistogram(chart: Box, { bars }: Distribution): void {
  const most = Math.max(...bars.map((bar) => bar.count));
  addBars(chart, bars)
    .append("div")
    .attr("class", "fill")
    // A bin of one row in a million must still show.
    .style("height", (bar) => (bar.count ? `max(1px, ${(100 * bar.count) / most}%)` : "0"));
}

function drawValues(chart: Box, { bars, rows }: Distribution): void {
  const lines = addBars(chart, bars.slice(0, VALUES_SHOWN));
  lines
    .append("div")
    .attr("class", "fill")
    .style("width", (bar) => `${(100 * bar.count) / rows}%`);
  lines.append("span").text((bar) => bar.label);
  lines.append("span").text((bar) => bar.count.toLocaleString("en"));
}

function addBars(chart: Box, bars: Distribution["bars"]) {
  return chart
    .selectAll("div")
    .data(bars)
    .join("div")
    .attr("class", "bar")
    .attr("title", (bar) => `${bar.label}: ${count(bar.count, "row")}`);
}

/** Pan and zoom. The graph keeps itself fitted until the user moves it. */

import { select } from "d3-selection";
import { type D3ZoomEvent, zoom, zoomIdentity } from "d3-zoom";
import type { Layout } from "./layout";

const ZOOM_STEP = 1.3;
const LARGEST_FIT = 1.15;
/** Below this the text cannot be read, so a large pipeline opens at its top block instead of whole. */
const SMALLEST_AUTOMATIC_FIT = 0.6;

type Content = Pick<Layout, "width" | "height" | "blocks">;

export class Viewport {
  private readonly element = select<HTMLElement, unknown>("#viewport");
  private readonly behaviour = zoom<HTMLElement, unknown>().scaleExtent([0.02, 4]).clickDistance(4);
  private content: Content = { width: 1, height: 1, blocks: new Map() };
  private moved = false;

  constructor() {
    this.behaviour.on("zoom", ({ transform: { x, y, k }, sourceEvent }: D3ZoomEvent<HTMLElement, unknown>) => {
      this.moved ||= Boolean(sourceEvent);
      select("#canvas").style("transform", `translate(${x}px, ${y}px) scale(${k})`);
    });
    this.element.call(this.behaviour).on("dblclick.zoom", null);
    select("#zoom-in").on("click", () => this.zoomBy(ZOOM_STEP));
    select("#zoom-out").on("click", () => this.zoomBy(1 / ZOOM_STEP));
    select("#fit").on("click", () => {
      this.moved = this.fit(0) < SMALLEST_AUTOMATIC_FIT;
    });
    window.addEventListener("resize", () => this.show(this.content, false));
  }

  show(content: Content, isNewDocument: boolean): void {
    this.content = content;
    if (isNewDocument) this.moved = false;
    if (!this.moved) this.fit(SMALLEST_AUTOMATIC_FIT);
  }

  private zoomBy(factor: number): void {
    this.moved = true;
    this.element.call(this.behaviour.scaleBy, factor);
  }

  /** Returns the scale that it chose. */
  private fit(smallest: number): number {
    const { width, height, blocks } = this.content;
    const scale = Math.max(smallest, Math.min(LARGEST_FIT, innerWidth / width, innerHeight / height));
    const spare = innerWidth - width * scale;
    const [first] = [...blocks.values()].sort((a, b) => a.y - b.y);
    const onFirst = innerWidth / 2 - (first ? first.x + first.width / 2 : 0) * scale;
    const left = spare >= 0 ? spare / 2 : Math.min(0, Math.max(spare, onFirst));
    const top = Math.max(0, (innerHeight - height * scale) / 2);
    this.element.call(this.behaviour.transform, zoomIdentity.translate(left, top).scale(scale));
    return scale;
  }
}

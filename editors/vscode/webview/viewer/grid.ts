/** The table. The server sorts and searches it, and the grid holds only the pages near those in view. */

import {
  type CellKeyDownEvent,
  CellStyleModule,
  type ColDef,
  createGrid,
  type GridApi,
  type IGetRowsParams,
  InfiniteRowModelModule,
  RenderApiModule,
  ScrollApiModule,
  TooltipModule,
  themeQuartz,
} from "ag-grid-community";
import { count, reason } from "../../src/text";
import type { Column, Distribution, Table } from "../../src/viewer/protocol";
import { ColumnHeader, type HeaderParams } from "./header";
import { ask, send } from "./host";

interface Row {
  number: number;
  cells: (string | null)[];
}

const ROW_HEIGHT = 24;
const PAGE_CELLS = 5000;
const MODULES = [InfiniteRowModelModule, RenderApiModule, ScrollApiModule, CellStyleModule, TooltipModule];
/** Only a running script can read its own nonce, which the grid's styles need too. */
const NONCE = document.currentScript?.nonce;

const THEME = themeQuartz.withParams({
  backgroundColor: "var(--vscode-editor-background)",
  foregroundColor: "var(--vscode-editor-foreground)",
  accentColor: "var(--vscode-focusBorder)",
  borderColor: "var(--border)",
  headerBackgroundColor: "var(--vscode-editorWidget-background)",
  rowHoverColor: "var(--vscode-list-hoverBackground)",
  browserColorScheme: "inherit",
  fontFamily: "var(--vscode-font-family)",
  fontSize: "var(--vscode-font-size)",
  headerFontWeight: "normal",
  cellHorizontalPadding: 8,
  columnBorder: true,
  headerColumnBorder: true,
  headerColumnResizeHandleColor: "transparent",
  wrapperBorder: false,
  wrapperBorderRadius: 0,
});

export class Grid {
  private api: GridApi<Row> | undefined;
  private table: Table = { rows: 0, columns: [] };
  private search = "";
  private total = 0;
  private rowsWanted = new AbortController();
  private chartsWanted = new AbortController();
  private readonly charts = new Map<string, Promise<Distribution | undefined>>();
  /** Charts are asked for one at a time, so that a page never waits for more than one. */
  private lastChart: Promise<unknown> = Promise.resolve();
  /** It names its column, and so outlasts a change of the others, and a mistake that leaves no preview for a while. */
  private order: { sort?: string; descending: boolean } | undefined;

  constructor(
    private readonly element: HTMLElement,
    private readonly report: (progress: string) => void,
  ) {
    element.addEventListener("wheel", (event) => this.scrollEvenly(event), { passive: false });
  }

  /** With the same columns, as after a rerun, their widths and the place are kept. */
  show(table: Table): void {
    const hasSameColumns = this.api && signature(table) === signature(this.table);
    this.table = table;
    if (hasSameColumns) {
      this.reload();
      return;
    }
    this.clear();
    this.api = createGrid<Row>(
      this.element,
      {
        theme: THEME,
        styleNonce: NONCE,
        columnDefs: this.definitions(),
        rowModelType: "infinite",
        datasource: { getRows: (params) => this.getRows(params) },
        cacheBlockSize: Math.min(Math.max(Math.floor(PAGE_CELLS / table.columns.length), 50), 200),
        maxBlocksInCache: 20,
        blockLoadDebounceMillis: 50,
        rowHeight: ROW_HEIGHT,
        headerHeight: 108,
        suppressMultiSort: true,
        maintainColumnOrder: true,
        enableBrowserTooltips: true,
        enableCellTextSelection: true,
        ensureDomOrder: true,
        suppressDragLeaveHidesColumns: true,
        onCellKeyDown: (event) => "value" in event && copyCell(event),
      },
      { modules: MODULES },
    );
  }

  find(search: string): void {
    this.search = search;
    this.rewind();
    this.reload();
  }

  rewind(): void {
    if (this.total > 0) this.api?.ensureIndexVisible(0);
  }

  clear(): void {
    this.stop();
    this.api?.destroy();
    this.api = undefined;
  }

  private stop(): void {
    this.rowsWanted.abort();
    this.chartsWanted.abort();
    this.rowsWanted = new AbortController();
    this.chartsWanted = new AbortController();
    this.charts.clear();
  }

  private reload(): void {
    this.stop();
    // With no rows, the grid would ask for none.
    if (this.total === 0) this.api?.setRowCount(1, false);
    this.api?.purgeInfiniteCache();
    this.api?.setGridOption("columnDefs", this.definitions());
    this.api?.refreshHeader();
  }

  private definitions(): ColDef<Row>[] {
    return [rowNumbers(this.table), ...this.table.columns.map((column, index) => this.definition(column, index))];
  }

  private definition(heading: Column, index: number): ColDef<Row, string | null> {
    const value = ({ data }: { data?: Row }) => data?.cells[index];
    const isSorted = heading.isSortable && heading.name === this.order?.sort;
    const header: HeaderParams = { heading, distribution: () => this.chartOf(heading) };
    return {
      colId: String(index),
      headerName: heading.name,
      headerComponent: ColumnHeader,
      headerComponentParams: header,
      sortable: heading.isSortable,
      initialSort: isSorted ? (this.order?.descending ? "desc" : "asc") : null,
      initialWidth: Math.min(Math.max(widthOf(heading.name.length + 3), widthOf(heading.width), 130), 320),
      cellDataType: false,
      cellClass: heading.isNumeric ? "number" : undefined,
      cellClassRules: { null: ({ value }) => value === null },
      valueGetter: value,
      valueFormatter: ({ value }) => (value === null ? "null" : (value?.replaceAll(/\r?\n/g, "↵") ?? "")),
      tooltipValueGetter: value,
    };
  }

  private async getRows({ startRow, endRow, sortModel: [by], ...grid }: IGetRowsParams): Promise<void> {
    const order = by && { sort: this.table.columns[Number(by.colId)]?.name, descending: by.sort === "desc" };
    if (order?.sort !== this.order?.sort || order?.descending !== this.order?.descending) {
      this.order = order;
      this.rowsWanted.abort();
      this.rowsWanted = new AbortController();
    }
    const { signal } = this.rowsWanted;
    this.report(this.search ? "Searching…" : order ? "Sorting…" : "Reading…");
    try {
      const query = { start: startRow, count: endRow - startRow, search: this.search, ...order };
      const { total, numbers, cells } = await ask("spade/rows", query, signal);
      this.total = total;
      const rows = numbers.map((number, index) => ({ number, cells: cells[index] }));
      grid.successCallback(rows, total);
      this.report(this.search ? `${count(total, "row")} ${total === 1 ? "matches" : "match"}` : "");
    } catch (error) {
      grid.failCallback();
      if (!signal.aborted) this.report(reason(error));
    }
  }

  private chartOf({ name }: Column): Promise<Distribution | undefined> {
    const { signal } = this.chartsWanted;
    const query = { column: name, search: this.search };
    const chart =
      this.charts.get(name) ??
      this.lastChart.then(() => ask("spade/distribution", query, signal)).catch(() => undefined);
    if (!this.charts.has(name)) this.lastChart = chart;
    this.charts.set(name, chart);
    return chart;
  }

  /** A page can be only so tall, so the grid squeezes millions of rows, and one turn of the wheel would skip some. */
  private scrollEvenly(event: WheelEvent): void {
    const isScroller = (each: EventTarget) => each instanceof Element && each.scrollHeight > 100 * each.clientHeight;
    const scroller = event.composedPath().find(isScroller) as Element | undefined;
    const squeeze = scroller ? (this.total * ROW_HEIGHT) / scroller.scrollHeight : 1;
    if (squeeze <= 1.01 || event.shiftKey || event.ctrlKey) return;
    event.preventDefault();
    scroller?.scrollBy(event.deltaX, event.deltaY / squeeze);
  }
}

function widthOf(characters: number): number {
  return 8.5 * characters + 20;
}

function signature({ columns }: Table): string {
  return JSON.stringify(columns.map(({ name, type }) => [name, type]));
}

function rowNumbers({ rows }: Table): ColDef<Row> {
  return {
    colId: "number",
    headerName: "",
    pinned: "left",
    lockPosition: true,
    sortable: false,
    width: widthOf(Math.max(rows.toLocaleString("en").length, 3)),
    cellClass: ["number", "row-number"],
    valueGetter: ({ data }) => data?.number.toLocaleString("en") ?? "…",
  };
}

function copyCell({ event, value }: CellKeyDownEvent<Row>): void {
  const isCopy = event instanceof KeyboardEvent && (event.ctrlKey || event.metaKey) && event.key === "c";
  if (isCopy && getSelection()?.isCollapsed) send({ type: "copy", text: value ?? "" });
}

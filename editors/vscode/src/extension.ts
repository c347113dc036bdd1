/** Builds the parts and binds the commands to them. */

import { commands, type ExtensionContext, Uri, window, workspace } from "vscode";
import { EDIT_AND_RUN, editAndRun } from "./actions";
import { GraphPanel } from "./graph/panel";
import { indentAfterKeys } from "./indentation";
import { pickItem } from "./items";
import { openLogs } from "./logs";
import { notify } from "./notify";
import { ParameterPicker } from "./parameters";
import { fileName, Pipelines } from "./pipelines";
import { blockAtCursor } from "./places";
import { allFailures, type RunStatus } from "./protocol";
import { Reporter } from "./reporter";
import { OPEN_RULE, openRule } from "./rules";
import { Running } from "./running";
import { Server } from "./server";
import { Setup } from "./setup";
import { reason } from "./text";
import { chooseBlock, chooseFinalBlock } from "./viewer/choosing";
import { ResultViewer } from "./viewer/viewer";

let activeServer: Server | undefined;

export function activate(context: ExtensionContext): void {
  const server = new Server();
  const setup = new Setup(context, server);
  const pipelines = new Pipelines(server);
  const reporter = new Reporter(server, pipelines);
  const running = new Running(server, pipelines);
  const graph = new GraphPanel(context.extensionUri, server, pipelines);
  const viewer = new ResultViewer(context.extensionUri, server, pipelines);
  const parameters = new ParameterPicker();
  activeServer = server;

  /** A button in an editor's title passes its document; the palette passes nothing. */
  const onPipeline = (action: (uri: string) => unknown) => (target?: unknown) => {
    const uri = target instanceof Uri ? target.toString() : pipelines.current;
    if (!uri) throw new Error("Open a Spade pipeline first.");
    return action(uri);
  };
  const runWith = (options: object) => onPipeline((uri) => commands.executeCommand("spade.run", uri, options));
  const show = (uri: string, block: string | undefined) => block && viewer.show({ uri, block });
  const onLastRun = (action: (run: RunStatus) => unknown) =>
    onPipeline(async (uri) => {
      const run = pipelines.lastRun(uri) ?? (await server.lastRun(uri));
      return run ? action(run) : notify("info", `Run ${fileName(uri)} first.`);
    });

  // The language client registers the server's own commands: spade.run, spade.cancel and spade.showGraph.
  const handlers: Record<string, (...args: unknown[]) => unknown> = {
    "spade.runPipeline": onPipeline((uri) => commands.executeCommand("spade.run", uri)),
    "spade.runWithParameters": onPipeline((uri) => runWithParameters(uri, server, parameters)),
    "spade.runToCursor": () => runToCursor(server),
    "spade.runKeepGoing": runWith({ keepGoing: true }),
    "spade.runAllowPartial": runWith({ allowPartial: true }),
    "spade.runItem": onPipeline((uri) => runItem(uri, server, pipelines.lastRun(uri))),
    "spade.dryRun": runWith({ dryRun: true }),
    "spade.cancelRun": (target) => running.cancel(target instanceof Uri ? target.toString() : undefined),
    "spade.openGraph": onPipeline((uri) => graph.show(uri)),
    "spade.openResults": onPipeline(async (uri) =>
      show(uri, await chooseFinalBlock(uri, server, pipelines.lastRun(uri))),
    ),
    // A link in a hover or the graph names the block.
    "spade.showResult": (target, block, file) =>
      typeof target === "string" && typeof block === "string"
        ? viewer.show({ uri: target, block, ...(typeof file === "string" && { file }) })
        : onPipeline(async (uri) => show(uri, await chooseBlock(uri, server)))(target),
    "spade.openLogs": onLastRun(openLogs),
    "spade.showOutput": () => reporter.output.show(),
    "spade.restartServer": () => setup.restart(),
    "spade.installServer": () => setup.install(),
    [OPEN_RULE]: (link) => openRule(String(link)),
  };

  context.subscriptions.push(
    server,
    setup,
    pipelines,
    reporter,
    graph,
    viewer,
    indentAfterKeys(server),
    ...Object.entries(handlers).map(([id, handler]) => commands.registerCommand(id, reportingErrors(handler))),
    commands.registerCommand(EDIT_AND_RUN, editAndRun),
    workspace.onDidGrantWorkspaceTrust(() => setup.restart()),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("spade.server") && setup.restart()),
  );
  void setup.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}

async function runWithParameters(uri: string, server: Server, picker: ParameterPicker): Promise<void> {
  const declared = (await server.graph(uri))?.params;
  if (!declared?.length) throw new Error(`${fileName(uri)} has no parameters. Give their defaults under "params:".`);
  const params = await picker.pick(uri, declared);
  if (params) await commands.executeCommand("spade.run", uri, { params });
}

async function runItem(uri: string, server: Server, lastRun: RunStatus | undefined): Promise<void> {
  const maps = (await server.graph(uri))?.blocks.filter(({ kind }) => kind === "map") ?? [];
  if (maps.length === 0) throw new Error(`${fileName(uri)} has no map, and so no items.`);
  const items = await pickItem(
    Math.max(...maps.map(({ context }) => context.length)) + 1,
    lastRun ? allFailures(lastRun) : [],
  );
  if (items) await commands.executeCommand("spade.run", uri, { items });
}

async function runToCursor(server: Server): Promise<void> {
  const editor = window.activeTextEditor;
  const uri = editor?.document.uri.toString() ?? "";
  const block = blockAtCursor(editor, (await server.graph(uri))?.blocks ?? []);
  if (!block) throw new Error("Put the cursor in a block of a Spade pipeline first.");
  await commands.executeCommand("spade.run", uri, { until: block.id });
}

/** VS Code would show a thrown message itself, links and all. */
function reportingErrors(handler: (...args: unknown[]) => unknown) {
  return async (...args: unknown[]) => {
    try {
      await handler(...args);
    } catch (error) {
      notify("error", reason(error));
    }
  };
}

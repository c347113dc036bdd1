/** The connection to the language server. Its events outlive restarts. */

import { homedir } from "node:os";
import { type CancellationToken, commands, Disposable, EventEmitter, Uri, window, workspace } from "vscode";
import {
  LanguageClient,
  type LanguageClientOptions,
  MessageType,
  type Middleware,
  RevealOutputChannelOn,
  ShowMessageNotification,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { inOneStep } from "./actions";
import { notify } from "./notify";
import { currentPlatform } from "./platform";
import type { DocumentKindParams, Graph, RunStatus } from "./protocol";
import { linkToRule } from "./rules";
import { adjustSuggestions } from "./suggestions";
import { literal, reason } from "./text";

/** `send` passes the command on to the server. */
type Interceptor = (args: unknown[], send: () => Promise<unknown>) => unknown;

export class Server implements Disposable {
  readonly log = window.createOutputChannel("Spade Server", { log: true });
  private client: LanguageClient | undefined;
  private readonly interceptors = new Map<string, Interceptor>();

  private readonly documentKind = new EventEmitter<DocumentKindParams>();
  private readonly runStatus = new EventEmitter<RunStatus>();
  private readonly resultsChanged = new EventEmitter<string>();
  private readonly checked = new EventEmitter<string>();
  private readonly stopped = new EventEmitter<void>();
  readonly onDocumentKind = this.documentKind.event;
  readonly onRunStatus = this.runStatus.event;
  /** Fires with a pipeline's URI when its stored results change, or the reasons why they are out of date. */
  readonly onResultsChanged = this.resultsChanged.event;
  /** Fires with a document's URI when its diagnostics arrive. */
  readonly onChecked = this.checked.event;
  readonly onStopped = this.stopped.event;

  async start(program: string): Promise<void> {
    this.log.info(`Starting ${program}`);
    // Launchers such as pyenv's shims obey files in the current folder.
    const cwd = workspace.isTrusted ? undefined : homedir();
    const { command, shell } = currentPlatform().command(program);
    const executable = { command, args: ["serve"], options: { cwd, shell, windowsHide: true } };
    const client = new LanguageClient("spade", "Spade", executable, this.clientOptions());
    client.registerFeature(spadeExtensions);
    client.onNotification("spade/documentKind", (params: DocumentKindParams) => this.documentKind.fire(params));
    client.onNotification("spade/runStatus", (params: RunStatus) => this.runStatus.fire(params));
    client.onNotification("spade/resultsChanged", ({ uri }: { uri: string }) => this.resultsChanged.fire(uri));
    client.onNotification(ShowMessageNotification.type, ({ type, message }) =>
      notify(type === MessageType.Error ? "error" : type === MessageType.Warning ? "warning" : "info", message),
    );
    client.onDidChangeState(({ oldState }) => oldState === State.Running && this.stopped.fire());
    this.client = client;
    await client.start().catch((error: unknown) => {
      throw new Error(`The Spade server ${program} did not start: ${reason(error)}`);
    });
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // The client ends the process even when it does not answer in time.
    if (client?.isRunning()) await client.dispose().catch((error: unknown) => this.log.warn(reason(error)));
  }

  async graph(uri: string): Promise<Graph | null> {
    return this.client?.isRunning() ? this.client.sendRequest<Graph | null>("spade/graph", { uri }) : null;
  }

  async request<Answer>(method: string, params: object, token?: CancellationToken): Promise<Answer> {
    if (!this.client?.isRunning()) throw new Error("The Spade server is not running.");
    return token ? this.client.sendRequest(method, params, token) : this.client.sendRequest(method, params);
  }

  /** Of the editor's own run, or else of what the pipeline's store holds. */
  async lastRun(uri: string): Promise<RunStatus | null> {
    return this.requestIfKnown<RunStatus | null>("spade/lastRun", { uri });
  }

  /** Those of `files` that a run with these options would read. */
  async neededFiles(uri: string, files: string[], options: unknown): Promise<string[]> {
    return (await this.requestIfKnown<string[]>("spade/neededFiles", { uri, files, options })) ?? [];
  }

  /** For one of the server's commands, which lenses and actions give too. */
  intercept(command: string, interceptor: Interceptor): void {
    this.interceptors.set(command, interceptor);
  }

  dispose(): void {
    const emitters = [this.documentKind, this.runStatus, this.resultsChanged, this.checked, this.stopped];
    Disposable.from(...emitters, this.log).dispose();
  }

  /** The server may be older than the extension. */
  private async requestIfKnown<Result>(method: string, params: object): Promise<Result | null> {
    try {
      return this.client?.isRunning() ? await this.client.sendRequest<Result>(method, params) : null;
    } catch (error) {
      this.log.warn(`No answer to ${method}: ${reason(error)}`);
      return null;
    }
  }

  private clientOptions(): LanguageClientOptions {
    return {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "yaml", scheme })),
      diagnosticCollectionName: "spade",
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        ...workspace.getConfiguration().get<object>("spade"),
        trusted: workspace.isTrusted,
      }),
      synchronize: { configurationSection: "spade" },
      markdown: { isTrusted: { enabledCommands: ["spade.showResult"] } },
      middleware: this.middleware(),
    };
  }

  private middleware(): Middleware {
    return {
      executeCommand: (command, args, next) => {
        if (command === "spade.showGraph") return commands.executeCommand("spade.openGraph", Uri.parse(args[0]));
        const interceptor = this.interceptors.get(command);
        return interceptor ? interceptor(args, async () => next(command, args)) : next(command, args);
      },
      provideCodeActions: async (document, range, context, token, next) =>
        (await next(document, range, context, token))?.map(inOneStep),
      provideCompletionItem: adjustSuggestions,
      handleDiagnostics: (uri, diagnostics, next) => {
        next(uri, diagnostics.map(linkToRule));
        this.checked.fire(uri.toString());
      },
      // Progress is shown as a notification, and names the user's file and blocks.
      handleWorkDoneProgress: (token, progress, next) => {
        if (progress.kind === "begin") progress.title = literal(progress.title);
        if (progress.message) progress.message = literal(progress.message);
        next(token, progress);
      },
    };
  }
}

const spadeExtensions: StaticFeature = {
  fillClientCapabilities(capabilities) {
    capabilities.experimental = {
      ...capabilities.experimental,
      spade: { runStatus: true, documentKind: true, refusals: true, resultLinks: true },
    };
  },
  getState: () => ({ kind: "static" }),
  initialize() {},
  clear() {},
};

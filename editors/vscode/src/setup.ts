/** Gets a server running: finds one, or offers to install ours. */

import {
  commands,
  type Disposable,
  type ExtensionContext,
  ProgressLocation,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import { type Environment, findPython, install, privateEnvironment } from "./environment";
import { locateServer } from "./locate";
import { notify } from "./notify";
import type { Server } from "./server";
import { reason } from "./text";

const openSetting = () => commands.executeCommand("workbench.action.openSettings", "spade.server.path");

export class Setup implements Disposable {
  private queue = Promise.resolve();
  private awaitingPipeline: Disposable | undefined;

  constructor(
    private readonly context: ExtensionContext,
    private readonly server: Server,
  ) {}

  restart(): Promise<void> {
    return this.enqueue(() => this.start());
  }

  install(): Promise<void> {
    return this.enqueue(async () => {
      const python = await findPython(process.env.PATH ?? "");
      await this.server.stop();
      await this.installWithProgress(python).finally(() => this.start());
    });
  }

  dispose(): void {
    this.awaitingPipeline?.dispose();
  }

  /** One at a time, since a client that is starting cannot be stopped. */
  private enqueue(task: () => Promise<void>): Promise<void> {
    this.queue = this.queue.then(task).catch((error: unknown) => {
      this.server.log.error(reason(error));
      notify("error", reason(error), { "Show Log": () => this.server.log.show(), "Open Settings": openSetting });
    });
    return this.queue;
  }

  private async start(): Promise<void> {
    this.awaitingPipeline?.dispose();
    await this.server.stop();
    const folders = workspace.isTrusted ? (workspace.workspaceFolders ?? []) : [];
    const program = await locateServer({
      // VS Code withholds an untrusted workspace's value: see restrictedConfigurations in package.json.
      setting: workspace.getConfiguration("spade").get("server.path", ""),
      trustedFolders: folders.map((folder) => folder.uri.fsPath),
      searchPath: process.env.PATH ?? "",
      privateEnvironment: (await this.environment()).folder,
    });
    if (program) await this.server.start(program);
    else this.offerInstallation();
  }

  /** Waits for a likely pipeline, so that people editing other YAML are left in peace. */
  private offerInstallation(): void {
    const offer = (document: TextDocument) => {
      if (!mayBePipeline(document)) return false;
      this.awaitingPipeline?.dispose();
      const message =
        "The Spade server was not found. Install it in a private environment? This downloads its Python libraries.";
      notify("info", message, { Install: () => this.install(), "Open Settings": openSetting });
      return true;
    };
    if (!workspace.textDocuments.some(offer)) this.awaitingPipeline = workspace.onDidOpenTextDocument(offer);
  }

  private async installWithProgress(python: string): Promise<void> {
    const environment = await this.environment();
    const options = { location: ProgressLocation.Notification, title: "Spade", cancellable: true };
    await window.withProgress(options, async (progress, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort());
      try {
        await install(environment, {
          python,
          signal: abort.signal,
          onStep: (step) => progress.report({ message: `${step}…` }),
          onOutput: (text) => this.server.log.info(text.trimEnd()),
        });
      } catch (error) {
        if (!abort.signal.aborted) throw error;
      }
    });
  }

  private environment(): Promise<Environment> {
    return privateEnvironment(this.context.asAbsolutePath("dist"), this.context.globalStorageUri.fsPath);
  }
}

/** A rough guess, for when there is no server to ask. */
function mayBePipeline(document: TextDocument): boolean {
  if (document.languageId !== "yaml") return false;
  return /\.spade\.ya?ml$/.test(document.fileName) || /^blocks:/m.test(document.getText());
}

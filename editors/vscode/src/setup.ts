/** Gets a server running: finds one, or offers to install ours. */

import {
  CancellationError,
  commands,
  type Disposable,
  type ExtensionContext,
  ProgressLocation,
  type TextDocument,
  window,
  workspace,
} from "vscode";
import { PrivateEnvironment } from "./environment";
import { install } from "./installer";
import { locateServer } from "./locate";
import { notify } from "./notify";
import { currentPlatform } from "./platform";
import { selectedPython } from "./python-extension";
import { findPythons } from "./pythons";
import type { Server } from "./server";
import { reason } from "./text";

const openSetting = () => commands.executeCommand("workbench.action.openSettings", "spade.server.path");

export class Setup implements Disposable {
  private readonly platform = currentPlatform();
  private queue = Promise.resolve();
  private awaitingPipeline: Disposable | undefined;

  constructor(
    private readonly context: ExtensionContext,
    private readonly server: Server,
  ) {}

  restart(): Promise<void> {
    return this.enqueue(() => this.start(), { "Open Settings": openSetting });
  }

  install(): Promise<void> {
    const task = async () => {
      const environment = await this.environment();
      await environment.replace(
        (folder) => this.installWithProgress(environment.wheel, folder),
        () => this.start(),
      );
    };
    return this.enqueue(task, { "Try Again": () => this.install() });
  }

  dispose(): void {
    this.awaitingPipeline?.dispose();
  }

  /** One at a time, since a client that is starting cannot be stopped. */
  private enqueue(task: () => Promise<void>, remedies: Record<string, () => unknown>): Promise<void> {
    this.queue = this.queue.then(task).catch((error: unknown) => {
      if (error instanceof CancellationError) return;
      this.server.log.error(reason(error));
      notify("error", reason(error), { ...remedies, "Show Log": () => this.server.log.show() });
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
      privateEnvironments: await (await this.environment()).folders(),
      platform: this.platform,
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

  private async installWithProgress(wheel: string, folder: string): Promise<void> {
    const options = { location: ProgressLocation.Notification, title: "Spade", cancellable: true };
    await window.withProgress(options, async (progress, cancellation) => {
      const abort = new AbortController();
      cancellation.onCancellationRequested(() => abort.abort(new CancellationError()));
      const onStep = (step: string) => progress.report({ message: `${step}…` });
      const onOutput = (text: string) => this.server.log.info(text.trimEnd());

      onStep("Looking for Python");
      const selected = await selectedPython().catch((error: unknown) => this.server.log.warn(reason(error)));
      const pythons = await findPythons(this.platform, selected ? [selected] : []);
      abort.signal.throwIfAborted();
      await install(pythons, { wheel, folder, platform: this.platform, signal: abort.signal, onStep, onOutput });
    });
  }

  private environment(): Promise<PrivateEnvironment> {
    return PrivateEnvironment.open(this.context.asAbsolutePath("dist"), this.context.globalStorageUri.fsPath);
  }
}

/** A rough guess, for when there is no server to ask. */
function mayBePipeline(document: TextDocument): boolean {
  if (document.languageId !== "yaml") return false;
  return /\.spade\.ya?ml$/.test(document.fileName) || /^blocks:/m.test(document.getText());
}

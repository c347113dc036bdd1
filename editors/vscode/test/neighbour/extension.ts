/** Stands in for the Red Hat YAML extension: its language server, attached to `yaml` documents as it does. */

import { workspace } from "vscode";
import { LanguageClient, TransportKind } from "vscode-languageclient/node";

export async function activate(): Promise<void> {
  const module = workspace.getConfiguration("neighbour").get("server", "");
  const options = { documentSelector: [{ language: "yaml" }] };
  await new LanguageClient("yaml", { module, transport: TransportKind.ipc }, options).start();
}

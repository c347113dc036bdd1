/** Asks Microsoft's Python extension, if it is installed, which Python the user chose. */

import { extensions, workspace } from "vscode";

/** The part that we use. Its package of types needs a newer VS Code than we do. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(): object;
    resolveEnvironment(environment: object): Promise<{ executable: { uri?: { fsPath: string } } } | undefined>;
  };
}

export async function selectedPython(): Promise<string | undefined> {
  // The choice may lie in the workspace, and we are going to start it.
  if (!workspace.isTrusted) return undefined;
  const environments = (await extensions.getExtension<PythonApi>("ms-python.python")?.activate())?.environments;
  return (await environments?.resolveEnvironment(environments.getActiveEnvironmentPath()))?.executable.uri?.fsPath;
}

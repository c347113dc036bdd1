/** A real VS Code, served on loopback from a temporary folder, with our packaged extension installed. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import which from "which";

export const EXTENSION = path.resolve(__dirname, "../..");
export const REPOSITORY = path.resolve(EXTENSION, "../..");

const QUIET_SETTINGS = {
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "remote.autoForwardPorts": false,
  "security.workspace.trust.startupPrompt": "never",
  "window.commandCenter": false,
  "window.title": "Spade",
  "workbench.colorTheme": "Dark Modern",
  "workbench.editor.restoreViewState": false,
  "workbench.reduceMotion": "on",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.startupEditor": "none",
};

export interface Options {
  /** Whether the workspace starts in Restricted Mode. */
  untrusted?: boolean;
  /** The editor's PATH, after its own folder. */
  searchPath?: string;
  /** Further .vsix files. */
  extensions?: string[];
  settings?: Record<string, unknown>;
}

export class CodeServer {
  readonly home = mkdtempSync(path.join(realpathSync(tmpdir()), "spade-vscode-"));
  readonly workspace = path.join(this.home, "pipelines");
  private process: ChildProcess | undefined;

  constructor() {
    this.copy(path.join(REPOSITORY, "editors/fixtures"), ".");
  }

  /** Copies a folder into the workspace, without what earlier runs left in it. */
  copy(folder: string, name: string): void {
    const filter = (file: string) => ![".spade", ".venv", "results"].includes(path.basename(file));
    cpSync(folder, path.join(this.workspace, name), { recursive: true, filter });
  }

  /** Writes a file of the workspace. */
  write(name: string, content: string, mode = 0o644): void {
    writeCreatingFolders(path.resolve(this.workspace, name), content, mode);
  }

  /** Returns the address that it listens on. */
  async start({ untrusted, searchPath = process.env.PATH, extensions = [], settings }: Options): Promise<URL> {
    const program = realpathSync(which.sync("code-server"));
    const env = {
      ...process.env,
      // Extensions start only on the Node that lies beside code-server.
      PATH: [path.dirname(program), searchPath].join(path.delimiter),
      // As if started from a terminal; otherwise it takes the PATH of a login shell.
      VSCODE_CLI: "1",
      // The extension looks for Pythons under it.
      HOME: this.home,
      XDG_CONFIG_HOME: path.join(this.home, "config"),
      XDG_DATA_HOME: path.join(this.home, "data"),
      SPADE_DIR: path.join(this.home, "no-spade"),
      EXTENSIONS_GALLERY: "{}",
    };
    const userData = path.join(this.home, "user");
    writeCreatingFolders(path.join(userData, "User/settings.json"), JSON.stringify({ ...QUIET_SETTINGS, ...settings }));
    const folders = ["--user-data-dir", userData, "--extensions-dir", path.join(this.home, "extensions")];
    const packages = [path.join(EXTENSION, "spade-lsp.vsix"), ...extensions];
    execFileSync(program, [...folders, ...packages.flatMap((file) => ["--install-extension", file])], { env });

    const offline = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    const trust = untrusted ? [] : ["--disable-workspace-trust"];
    const args = [...folders, ...offline, ...trust, "--bind-addr", "127.0.0.1:0", "--auth", "none"];
    const child = spawn(program, args, { env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
    this.process = child;
    return new Promise((resolve, reject) => {
      let output = "";
      const read = (chunk: Buffer) => {
        output += chunk;
        const address = /listening on (http:\S+)\s/.exec(output)?.[1];
        if (address) resolve(new URL(address));
      };
      child.stdout.on("data", read);
      child.stderr.on("data", read);
      child.on("exit", () => reject(new Error(`code-server ended:\n${output}`)));
    });
  }

  /** Ends its whole process group, which holds the extension host and the language server. */
  async stop(): Promise<void> {
    if (this.process?.pid && this.process.exitCode === null) {
      process.kill(-this.process.pid, "SIGKILL");
      await once(this.process, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

function writeCreatingFolders(file: string, content: string, mode?: number): void {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content, { mode });
}

/** All that differs between Windows, macOS and Linux. It only works out names, so any system can test it. */

import { homedir } from "node:os";
import { posix, win32 } from "node:path";

export interface Platform {
  /** The folders of PATH, without relative ones: those could lead into any folder. */
  searchPath: string[];
  /** Where a virtual environment keeps its programs. */
  programFolder(environment: string): string;
  /** The file name of a program that starts without a shell. */
  executable(name: string): string;
  /** What to spawn in order to start a program that may be a script. */
  command(program: string): { command: string; shell: boolean };

  /** Where installers put a Python, often without adding it to PATH. A `*` stands for every folder there. */
  pythonFolders: string[];
  /** Programs that list more Pythons, as `py` does. */
  pythonLaunchers: string[];
  /** Programs that must not be started, though they are named like a Python. */
  pythonStubs: string[];
  /** Ends the sentence "Install Python 3.x …". */
  pythonSource(version: string): string;
}

const CONDA_FOLDERS = ["miniforge3", "miniconda3", "anaconda3"];

export function windows(home: string, env: NodeJS.ProcessEnv): Platform {
  const local = env.LOCALAPPDATA ?? win32.join(home, "AppData", "Local");
  const roaming = env.APPDATA ?? win32.join(home, "AppData", "Roaming");
  const searchPath = (env.PATH ?? "")
    .split(win32.delimiter)
    .map((folder) => folder.replaceAll('"', ""))
    .filter(win32.isAbsolute);
  const condas = [home, local, env.ProgramData ?? "C:\\ProgramData"].flatMap((parent) =>
    CONDA_FOLDERS.map((name) => win32.join(parent, name)),
  );
  return {
    searchPath,
    programFolder: (environment) => win32.join(environment, "Scripts"),
    executable: (name) => `${name}.exe`,
    // Node starts a batch file, such as a shim of pyenv-win, only through cmd.exe, and leaves the quoting to us.
    command: (program) =>
      /\.(cmd|bat)$/i.test(program) ? { command: `"${program}"`, shell: true } : { command: program, shell: false },
    pythonFolders: [
      win32.join(local, "Programs", "Python", "*"),
      win32.join(local, "Python", "*"),
      win32.join(roaming, "uv", "python", "*"),
      win32.join(home, ".pyenv", "pyenv-win", "versions", "*"),
      ...condas,
      ...[...condas, win32.join(home, ".conda")].map((conda) => win32.join(conda, "envs", "*")),
    ],
    pythonLaunchers: [...searchPath, win32.join(local, "Programs", "Python", "Launcher")].map((folder) =>
      win32.join(folder, "py.exe"),
    ),
    // The Microsoft Store's stub has the path of its real Python. Given arguments, it fails and opens nothing.
    pythonStubs: [],
    pythonSource: () => 'from python.org: take "Windows installer (64-bit)", even on an ARM computer',
  };
}

export function linux(home: string, env: NodeJS.ProcessEnv): Platform {
  const condas = CONDA_FOLDERS.map((name) => posix.join(home, name));
  return {
    searchPath: (env.PATH ?? "").split(posix.delimiter).filter(posix.isAbsolute),
    programFolder: (environment) => posix.join(environment, "bin"),
    executable: (name) => name,
    command: (program) => ({ command: program, shell: false }),
    pythonFolders: [
      posix.join(home, ".local/share/uv/python/*"),
      posix.join(home, ".pyenv/versions/*"),
      ...condas,
      ...[...condas, posix.join(home, ".conda")].map((conda) => posix.join(conda, "envs/*")),
    ].map((prefix) => posix.join(prefix, "bin")),
    pythonLaunchers: [],
    pythonStubs: [],
    pythonSource: (version) => `with your package manager, or with "uv python install ${version}"`,
  };
}

export function macOS(home: string, env: NodeJS.ProcessEnv): Platform {
  const unix = linux(home, env);
  return {
    ...unix,
    pythonFolders: [
      "/Library/Frameworks/Python.framework/Versions/*/bin",
      "/opt/homebrew/bin",
      "/usr/local/bin",
      ...unix.pythonFolders,
      ...CONDA_FOLDERS.map((name) => posix.join("/opt", name, "bin")),
    ],
    // It opens a dialog that offers Apple's developer tools, whose Python is too old anyway.
    pythonStubs: ["/usr/bin/python3"],
    pythonSource: (version) => `from python.org, or without administrator rights with "uv python install ${version}"`,
  };
}

export function currentPlatform(): Platform {
  const describe = process.platform === "win32" ? windows : process.platform === "darwin" ? macOS : linux;
  return describe(homedir(), process.env);
}

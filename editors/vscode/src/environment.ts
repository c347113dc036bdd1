/** The folders of the private Python environment, into which the wheel that we carry is installed. */

import { createHash } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import path from "node:path";

/**
 * Each installation gets a folder of its own: `<digest>`, then `<digest>-1` and so on. So one that fails leaves the last
 * in place, and none has to replace files that another window's server is using, which Windows forbids.
 */
export class PrivateEnvironment {
  private constructor(
    readonly wheel: string,
    private readonly parent: string,
    /** Of the wheel's content, so that an updated extension never starts an older server. */
    private readonly digest: string,
  ) {}

  static async open(wheelFolder: string, storage: string): Promise<PrivateEnvironment> {
    const name = (await readdir(wheelFolder)).find((file) => file.endsWith(".whl"));
    if (!name) throw new Error("This build of the extension carries no server. Build it with `npm run package`.");
    const wheel = path.join(wheelFolder, name);
    const hash = createHash("sha256").update(await readFile(wheel));
    return new PrivateEnvironment(wheel, path.join(storage, "environments"), hash.digest("hex").slice(0, 12));
  }

  /** Those of our wheel, the newest first. */
  async folders(): Promise<string[]> {
    return (await this.serials()).map((serial) => this.folder(serial));
  }

  /** Has `fill` make a new folder, and then `switchOver` leave the earlier ones, which it deletes. */
  async replace(fill: (folder: string) => Promise<void>, switchOver: () => Promise<void>): Promise<void> {
    const earlier = await this.names();
    const [last = -1] = await this.serials();
    const folder = this.folder(last + 1);
    await mkdir(this.parent, { recursive: true });
    try {
      await fill(folder);
    } catch (error) {
      await discard(folder);
      throw error;
    }
    await switchOver();
    for (const name of earlier) await discard(path.join(this.parent, name));
  }

  private folder(serial: number): string {
    return path.join(this.parent, serial === 0 ? this.digest : `${this.digest}-${serial}`);
  }

  private async serials(): Promise<number[]> {
    const pattern = new RegExp(`^${this.digest}(?:-(\\d+))?$`);
    const matches = (await this.names()).map((name) => pattern.exec(name)).filter((match) => match !== null);
    return matches.map(([, serial = 0]) => Number(serial)).sort((a, b) => b - a);
  }

  private names(): Promise<string[]> {
    return readdir(this.parent).catch(() => []);
  }
}

/** Windows refuses to rename a folder that is in use, so that one stays whole, for the next installation to delete. */
async function discard(folder: string): Promise<void> {
  const trash = path.join(path.dirname(folder), `trash-${crypto.randomUUID()}`);
  await rename(folder, trash)
    .then(() => rm(trash, { recursive: true, maxRetries: 3 }))
    .catch(() => undefined);
}

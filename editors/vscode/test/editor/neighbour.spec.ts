import { writeFileSync } from "node:fs";
import path from "node:path";
import { expect } from "@playwright/test";
import { createVSIX } from "@vscode/vsce";
import { buildSync } from "esbuild";
import { EXTENSION } from "../support/code-server";
import { test } from "../support/fixtures";

test("it shares a document with Red Hat's YAML server", async ({ codeServer, launch }) => {
  const schema = { properties: { name: { maxLength: 3 }, neighbourly: { type: "string" } } };
  codeServer.write("schema.json", JSON.stringify(schema));
  const workbench = await launch("join.spade.yaml", {
    extensions: [await packageNeighbour(path.join(codeServer.home, "neighbour"))],
    settings: {
      "neighbour.server": require.resolve("yaml-language-server/out/server/src/server.js"),
      "yaml.schemaStore.enable": false,
      "yaml.kubernetesCRDStore.enable": false,
      "yaml.schemas": { [path.join(codeServer.workspace, "schema.json")]: "*.spade.yaml" },
    },
  });
  await expect(workbench.lens(/Run$/)).toBeVisible();
  await workbench.goTo(1, 9);
  await workbench.hover("longer than the maximum length");
  await workbench.goTo(15, 12);
  await workbench.hover("ambiguous type match");

  await workbench.goTo(20, 1);
  await workbench.suggestion("neighbourly");
  await expect(await workbench.suggestion("description")).toContainText(["description", "neighbourly"]);
});

async function packageNeighbour(folder: string): Promise<string> {
  buildSync({
    entryPoints: [path.join(EXTENSION, "test/neighbour/extension.ts")],
    bundle: true,
    platform: "node",
    external: ["vscode"],
    outdir: folder,
  });
  const manifest = {
    name: "neighbour",
    publisher: "test",
    version: "1.0.0",
    engines: { vscode: "^1.91.0" },
    main: "extension.js",
    files: ["extension.js"],
    activationEvents: ["onLanguage:yaml"],
  };
  writeFileSync(path.join(folder, "package.json"), JSON.stringify(manifest));
  const packagePath = `${folder}.vsix`;
  await createVSIX({ cwd: folder, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

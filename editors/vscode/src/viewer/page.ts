import { Uri, type Webview } from "vscode";

/**
 * Nothing of the user's goes into this markup: the script sets all of that as text.
 * The arrows come before all that varies in width, so that they stay under the pointer.
 */
export function page(webview: Webview, assets: Uri): string {
  const asset = (name: string) => webview.asWebviewUri(Uri.joinPath(assets, name));
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${webview.cspSource} 'nonce-${nonce}'`,
    "img-src data:",
    "base-uri 'none'",
  ].join("; ");
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${asset("viewer/viewer.css")}">
    <title>Result</title>
  </head>
  <body>
    <header>
      <span id="items" hidden>
        <button data-action="previousItem" title="Previous item" aria-label="Previous item">‹</button>
        <button data-action="nextItem" title="Next item" aria-label="Next item">›</button>
        <button data-action="pickItem" title="Choose an item" class="picker"></button>
        <span id="failed"></span>
      </span>
      <button data-action="pickFile" title="Choose a file" class="picker" hidden></button>
      <span id="origin" hidden></span>
      <input id="search" type="search" placeholder="Search all rows" aria-label="Search all rows" hidden>
      <span id="actions">
        <button id="outline-toggle" aria-pressed="true" hidden>Outline</button>
        <button data-action="openFile" hidden>Open File</button>
        <button data-action="togglePreview" hidden></button>
        <button data-action="run" hidden></button>
      </span>
    </header>
    <div id="warnings" role="status"></div>
    <div id="notes"></div>
    <main>
      <figure id="picture" hidden><img alt="The result as a picture"></figure>
      <figure id="outline" hidden>
        <svg role="img" aria-label="Outline of the shapes">
          <path class="areas"/><path class="lines"/><path class="points"/>
        </svg>
      </figure>
      <pre id="text" tabindex="0" hidden></pre>
      <div id="grid" hidden></div>
    </main>
    <footer><span id="facts"></span><span id="progress" role="status"></span></footer>
    <script nonce="${nonce}" src="${asset("viewer/viewer.js")}"></script>
  </body>
</html>`;
}

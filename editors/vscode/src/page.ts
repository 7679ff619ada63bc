import { randomUUID } from 'node:crypto';
import * as vscode from 'vscode';

/** The markup of a webview that may load nothing but `dist/NAME.js` and `media/NAME.css`. It sets the view's options. */
export function pageFor(webview: vscode.Webview, extension: vscode.Uri, name: string): string {
  const [scripts, styles] = [vscode.Uri.joinPath(extension, 'dist'), vscode.Uri.joinPath(extension, 'media')];
  webview.options = { enableScripts: true, enableForms: false, localResourceRoots: [scripts, styles] };
  const address = (folder: vscode.Uri, file: string) =>
    webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; base-uri 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address(styles, `${name}.css`)}">
  </head>
  <body><script nonce="${nonce}" src="${address(scripts, `${name}.js`)}"></script></body>
</html>`;
}

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;
let watcher;

async function start() {
  const [command, ...args] = vscode.workspace.getConfiguration("tenet").get("command");
  client = new LanguageClient(
    "tenet",
    "Tenet",
    { command, args },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "tenet" })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`"${command}" did not start. Install Tenet, or give its path in tenet.command.`);
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

async function restart() {
  await stop();
  await start();
}

async function ask(command, prompt) {
  const editor = vscode.window.activeTextEditor;
  const atom = await vscode.window.showInputBox({ prompt, value: editor?.document.getText(editor.selection) });
  if (atom) await vscode.commands.executeCommand(command, atom);
}

async function activate(context) {
  watcher = vscode.workspace.createFileSystemWatcher("**/{*.lp,pack.toml}");
  context.subscriptions.push(
    watcher,
    vscode.commands.registerCommand("tenet.askWhy", () => ask("tenet.why", "An atom that holds")),
    vscode.commands.registerCommand("tenet.askWhyNot", () => ask("tenet.whyNot", "An atom that does not hold")),
    vscode.commands.registerCommand("tenet.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("tenet") && restart()),
  );
  await start();
}

module.exports = { activate, deactivate: stop };

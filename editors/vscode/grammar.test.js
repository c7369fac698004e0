// The grammar, read by the tokeniser that VS Code uses.

const assert = require("node:assert");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const grammar = new textmate.Registry({
  onigLib: oniguruma
    .loadWASM(fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")))
    .then(() => oniguruma),
  loadGrammar: async () => require("./tenet.tmLanguage.json"),
}).loadGrammar("source.tenet");

async function read(text) {
  const scopes = new Map();
  let state = textmate.INITIAL;
  for (const line of text.split("\n")) {
    const { tokens, ruleStack } = (await grammar).tokenizeLine(line, state);
    for (const token of tokens) scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    state = ruleStack;
  }
  return { scopes, depth: state.depth };
}

test("each kind of token has its scope", async () => {
  const { scopes } = await read(`#relation person(name: id, age: int?) key(name).
    %* outer %* inner *% hidden *% shown(sample).
    #concept old(P) {
        require person(P, A), A = 1..2.5, &text.length["a%b"](N), #avg { X : q(X) } > 1.
        ensure  not young(P) else unknown.
    }`);
  const expected = {
    person: "entity.name.function",
    age: "variable.other.property",
    int: "support.type",
    key: "storage.modifier",
    hidden: "comment.block",
    shown: "entity.name.function",
    sample: "constant.other.symbol",
    require: "keyword.control.step",
    else: "keyword.control.step",
    2.5: "constant.numeric",
    "&text.length": "support.function.external",
    "a%b": "string.quoted.double",
    "#avg": "support.function.aggregate",
    not: "keyword.operator.word",
    P: "variable.other",
  };
  for (const [text, scope] of Object.entries(expected)) assert.strictEqual(scopes.get(text), `${scope}.tenet`, text);
});

test("a sentence has its keywords, and ends at its dot", async () => {
  const { scopes, depth } = await read(`#sentence age(P, A) "{P} is {A}."\n    else "No age".`);
  assert.deepStrictEqual(
    [scopes.get("#sentence"), scopes.get("else"), depth],
    ["keyword.control.directive.tenet", "keyword.control.step.tenet", 1],
  );
});

test("no rule file of the project leaves a construct open", async () => {
  const rules = path.join(__dirname, "../../rules");
  for (const name of fs.readdirSync(rules, { recursive: true }).filter((name) => name.endsWith(".lp"))) {
    assert.strictEqual((await read(fs.readFileSync(path.join(rules, name), "utf8"))).depth, 1, name);
  }
});

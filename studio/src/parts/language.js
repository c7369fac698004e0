// The tokens of Tenet's language, for the editor and for terms that are shown elsewhere.
import { HighlightStyle, StreamLanguage, syntaxHighlighting, tags } from "../libraries.js";

const TOKENS = [
  ["comment", /%.*/y],
  ["string", /"(?:[^"\\]|\\.)*"?/y],
  ["keyword", /#[a-z]+\+?|(?:not|require|ensure|else|let|ask|from)(?![\w'(])|:-|:~/y],
  ["external", /[&@][a-z][\w.]*(?<!\.)/y],
  ["number", /\d+(?:[.r]\d+)?/y],
  ["variable", /[_']*[A-Z][\w']*|_(?![\w'])/y],
  ["predicate", /[_']*[a-z][\w']*(?=\()/y],
  [null, /[_']*[a-z][\w']*|\s+|[^]/uy],
];

/** The kind and the text of the token at a position. */
export function tokenAt(text, position) {
  for (const [kind, pattern] of TOKENS) {
    pattern.lastIndex = position;
    const found = pattern.exec(text);
    if (found) return [kind, found[0]];
  }
}

const tokenTable = {
  comment: tags.comment,
  string: tags.string,
  keyword: tags.keyword,
  external: tags.macroName,
  number: tags.number,
  variable: tags.variableName,
  predicate: tags.typeName,
};

function token(stream, state) {
  if (stream.match("%*")) state.comments += 1;
  else if (!state.comments) {
    const [kind, text] = tokenAt(stream.string, stream.pos);
    stream.pos += text.length;
    return kind && `tenet_${kind}`;
  } else if (stream.match("*%")) state.comments -= 1;
  else stream.next();
  return "tenet_comment";
}

export const language = [
  StreamLanguage.define({
    startState: () => ({ comments: 0 }),
    token,
    // With a prefix, since CodeMirror gives some of these names a meaning of its own.
    tokenTable: Object.fromEntries(Object.entries(tokenTable).map(([kind, tag]) => [`tenet_${kind}`, tag])),
    languageData: { commentTokens: { line: "%" }, closeBrackets: { brackets: ["(", "[", '"'] } },
  }),
  syntaxHighlighting(
    HighlightStyle.define(Object.entries(tokenTable).map(([kind, tag]) => ({ tag, class: `t-${kind}` }))),
  ),
];

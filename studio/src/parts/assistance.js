// Completion and hover. `ask` calls an operation about the editor's source.
import { autocompletion, hoverTooltip, snippetCompletion } from "../libraries.js";

/** The engine counts code points, and the editor counts UTF-16 units. */
async function askAt(ask, operation, state, position) {
  const text = state.doc.toString();
  const found = await ask(operation, { text, offset: [...text.slice(0, position)].length }).catch(() => null);
  return [found, (points) => [...text].slice(0, points).join("").length];
}

export function assistance(ask) {
  async function complete(context) {
    if (!context.explicit && !context.matchBefore(/[#&@][\w.]*|[a-z]\w+/)) return null;
    const [found, units] = await askAt(ask, "studio_complete", context.state, context.pos);
    const option = ({ snippet, ...shown }) => (snippet ? snippetCompletion(snippet, shown) : shown);
    return found && { from: units(found.start), options: found.options.map(option), validFor: /^#?[\w']+$/ };
  }
  async function hover({ state }, position) {
    const [found, units] = await askAt(ask, "studio_hover", state, position);
    if (!found?.text) return null;
    const dom = Object.assign(document.createElement("pre"), { className: "text", textContent: found.text });
    return { pos: units(found.start), end: units(found.end), create: () => ({ dom }) };
  }
  return [autocompletion({ override: [complete], icons: false, selectOnOpen: false }), hoverTooltip(hover)];
}

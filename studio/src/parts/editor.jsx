import {
  EditorState,
  EditorView,
  bracketMatching,
  closeBrackets,
  defaultKeymap,
  drawSelection,
  highlightActiveLine,
  highlightSelectionMatches,
  history,
  historyKeymap,
  keymap,
  lineNumbers,
  lintGutter,
  lintKeymap,
  placeholder,
  searchKeymap,
  setDiagnostics,
  useEffect,
  useLayoutEffect,
  useRef,
} from "../libraries.js";
import { assistance } from "./assistance.js";
import { language } from "./language.js";

const EXAMPLE = "% Rules and facts, for example:\nage(ann, 42).\nadult(P) :- age(P, A), A >= 18.";

/** The engine counts code points, and the editor counts UTF-16 units. */
function span(doc, { line, column = 1, length = 0 }) {
  const { from } = doc.line(Math.max(1, Math.min(line, doc.lines)));
  const points = [...doc.sliceString(from, from + 2 * (column + length))];
  const offset = (count) => from + points.slice(0, count).join("").length;
  return { from: offset(column - 1), to: offset(column - 1 + length) };
}

/**
 * `problems` are about `text`. Each new `target`, a line and a column, moves the cursor there.
 * Undo does not reach behind a text that comes with a new `version`, which is somebody else's work.
 */
export function Editor({ text, version, readOnly, problems, target, ask, onChange }) {
  const [box, view, latest] = [useRef(), useRef(), useRef()];
  const held = useRef(text);
  latest.current = { onChange, ask };
  const heldVersion = useRef(version);

  function report({ docChanged, state }) {
    if (!docChanged) return;
    held.current = state.doc.toString();
    latest.current.onChange(held.current);
  }

  const fresh = () =>
    EditorState.create({
      doc: text,
      extensions: [
        EditorView.cspNonce.of(document.querySelector("meta[name=style-nonce]").content),
        EditorView.contentAttributes.of({ "aria-label": "Rules", "data-key": "/" }),
        EditorView.updateListener.of(report),
        EditorState.readOnly.of(readOnly),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        assistance((...request) => latest.current.ask(...request)),
        [lintGutter(), lineNumbers(), history(), drawSelection(), highlightActiveLine(), highlightSelectionMatches()],
        [bracketMatching(), closeBrackets(), placeholder(EXAMPLE), language],
      ],
    });

  useLayoutEffect(() => {
    view.current = new EditorView({ parent: box.current, state: fresh() });
    return () => view.current.destroy();
  }, []);

  useLayoutEffect(() => {
    const { doc, selection } = view.current.state;
    if (held.current !== text) {
      const anchor = Math.min(selection.main.anchor, text.length);
      if (version === heldVersion.current)
        view.current.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
      else view.current.setState(fresh());
      view.current.dispatch({ selection: { anchor }, scrollIntoView: true });
    }
    [held.current, heldVersion.current] = [text, version];
  }, [text, version]);

  useEffect(() => {
    if (!problems) return;
    const { state } = view.current;
    const marks = problems
      .filter((problem) => problem.here)
      .map(({ location, severity, message, hint }) => ({
        ...span(state.doc, location),
        severity,
        message: hint ? `${message}\n${hint}` : message,
      }));
    view.current.dispatch(setDiagnostics(state, marks));
  }, [problems]);

  useEffect(() => {
    if (!target) return;
    const anchor = span(view.current.state.doc, target).from;
    view.current.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    view.current.focus();
  }, [target]);

  return <div class="editor" ref={box} />;
}

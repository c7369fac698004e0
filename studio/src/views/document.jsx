import example from "../../../rules/demo/report.md";
import { call } from "../api.js";
import { sendable } from "../files.js";
import { useAction, useKept, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Badge, Choice, Empty, FileButton, Form, Item, Items, Refused } from "../parts/common.jsx";
import { printable, sentence } from "../text.js";

const EXAMPLE_QUESTION = "What was the percentage change in revenue from 2024 to 2025?";
const FORMATS = ["markdown", "csv", "tsv", "json"];
const SIGNS = { add: "+", subtract: "−", multiply: "×", divide: "÷", exp: "^", greater: ">" };

const figure = (value) =>
  typeof value === "number" ? value.toLocaleString("en", { maximumFractionDigits: 6 }) : value;

/** A cell or a sentence, with the operands that stand in it marked. */
function Marked({ text, marks }) {
  const points = [...text];
  const parts = [];
  let done = 0;
  for (const {
    span: [start, end],
    slots,
  } of marks.toSorted((a, b) => a.span[0] - b.span[0])) {
    parts.push(
      printable(points.slice(done, start).join("")),
      <mark data-slot={slots.join(" ")}>{points.slice(start, end).join("")}</mark>,
    );
    done = end;
  }
  return [...parts, printable(points.slice(done).join(""))];
}

function Page({ traced: { sentences, tables, spots }, derivation }) {
  const page = useRef();
  const marks = Object.entries(spots)
    .map(([id, spot]) => ({
      ...spot,
      slots: derivation?.operands.filter((each) => each.id === id).map((each) => each.slot),
    }))
    .filter((mark) => mark.slots?.length);
  useEffect(() => void page.current.querySelector("mark")?.scrollIntoView({ block: "center" }), [derivation]);

  // A table follows the sentence that introduces it.
  let last = -1;
  const places = tables.map(({ caption }) => (last = Math.max(last, sentences.indexOf(caption, Math.max(last, 0)))));
  const tablesAfter = (place) =>
    tables.map(
      ({ rows }, t) =>
        places[t] === place && (
          <table>
            <tbody>
              {rows.map((row, r) => (
                <tr>
                  {row.map((text, c) => (
                    <td>
                      <Marked text={text} marks={marks.filter(({ cell }) => `${cell}` === `${[t, r, c]}`)} />
                    </td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        ),
    );
  return (
    <div class="scroll" tabIndex={0}>
      <article class="page" ref={page} aria-label="The document, as it was read">
        {tablesAfter(-1)}
        {sentences.map((text, place) => [
          <p>
            <Marked text={text} marks={marks.filter((mark) => mark.sentence === place)} />
          </p>,
          tablesAfter(place),
        ])}
      </article>
    </div>
  );
}

function Derivation({ derivation: { shape, operands, steps } }) {
  return (
    <>
      <section>
        <h3>
          Operands of <code>{shape}</code>
        </h3>
        <dl class="pairs">
          {operands.map(({ slot, value, source }) => [
            <dt>
              <span class="slot">{slot}</span> <code>{figure(value)}</code>
            </dt>,
            <dd class="muted">{printable(source)}</dd>,
          ])}
        </dl>
      </section>
      <section>
        <h3>Steps</h3>
        {steps.map(({ operation, operands, result }) => (
          <div class="mono">
            {SIGNS[operation]
              ? operands.map(figure).join(` ${SIGNS[operation]} `)
              : `${operation}(${operands.map(figure).join("; ")})`}{" "}
            = {figure(result)}
          </div>
        ))}
      </section>
    </>
  );
}

function Answer({ traced, derivations, shown, onShow }) {
  const alternative = shown > 0;
  const stands = traced.decided || alternative;
  return (
    <div class="scroll pad stack" aria-label="Answer" aria-live="polite">
      <div>
        <div class="row wrap">
          <span class="big">{stands ? figure(derivations[shown].value) : "Undecided"}</span>
          {stands && traced.percentages[shown] && <span class="big muted">= {traced.percentages[shown]}</span>}
          {alternative ? (
            <Badge tone="warn">an alternative</Badge>
          ) : (
            traced.decided && <Badge tone="good">decided</Badge>
          )}
        </div>
        <p class="muted">{alternative ? "This is not the answer." : sentence(traced.reason)}</p>
      </div>
      {derivations[shown] && <Derivation derivation={derivations[shown]} />}
      {derivations.length > 0 && (
        <Items as="section">
          <h3>Derivations, by the ranker's confidence</h3>
          {derivations.map((each, place) => (
            <Item class="entry" current={place === shown} onClick={() => onShow(place)}>
              <code class="grow">
                {each.shape} = {figure(each.value)}
              </code>
              <span class="muted figure">{(Math.floor(each.confidence * 100) / 100).toFixed(2)}</span>
            </Item>
          ))}
        </Items>
      )}
    </div>
  );
}

export function Document() {
  const { overview } = useStudio();
  const [source, setSource] = useKept("document", { document: "", format: null, decimal: null, workbook: null });
  const [question, setQuestion] = useKept("question", "");
  const [tab, setTab] = useState("source");
  const [shown, setShown] = useState(0);
  const asking = useAction();
  const change = (fields) => (setSource({ ...source, ...fields }), asking.busy || asking.clear());
  // An answer is about the question and the document as they were sent.
  const traced = asking.result?.source === source && asking.result.question === question && asking.result.traced;
  const derivations = traced ? [traced.derivation, ...traced.alternatives].filter(Boolean) : [];

  const ask = (question, source) =>
    asking.run(async () => {
      const traced = await call("studio_ask", { question, ...source });
      setShown(0);
      setTab("page");
      return { traced, question, source };
    });
  function tryExample() {
    const sample = { document: example, format: null, decimal: null, workbook: null };
    setSource(sample);
    setQuestion(EXAMPLE_QUESTION);
    ask(EXAMPLE_QUESTION, sample);
  }
  const open = ([picked]) =>
    asking.run(async () => {
      const file = await sendable(picked, overview);
      const suffix = file.name.split(".").pop().toLowerCase();
      if (suffix === "xlsx") return setSource({ ...source, workbook: file });
      const { text } = await call("studio_decode", { file });
      setSource({ ...source, document: text, format: FORMATS.includes(suffix) ? suffix : null, workbook: null });
    });
  function drop(event) {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    open([...event.dataTransfer.files]);
  }
  const select = (name) => ({ value: source[name] ?? "", onChange: (e) => change({ [name]: e.target.value || null }) });

  return (
    <>
      <section class="pane" aria-label="Document" onDrop={drop}>
        <div class="toolbar">
          {traced && (
            <Choice label="Show" options={{ page: "As read", source: "Source" }} value={tab} onChange={setTab} />
          )}
          <span class="grow" />
          <select aria-label="Format" {...select("format")}>
            <option value="">format: {traced && !source.format ? traced.format : "detect"}</option>
            {FORMATS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <select aria-label="Decimal mark" {...select("decimal")}>
            <option value="">decimal mark: detect</option>
            <option value=".">decimal point</option>
            <option value=",">decimal comma</option>
          </select>
          <FileButton accept=".md,.markdown,.txt,.csv,.tsv,.json,.xlsx" onPick={open}>
            Open a file
          </FileButton>
        </div>
        {traced && tab === "page" ? (
          <Page traced={traced} derivation={derivations[shown]} />
        ) : source.workbook ? (
          <Empty title={source.workbook.name}>
            <p>Ask a question, and its sheets appear as they were read.</p>
            <button onClick={() => change({ workbook: null })}>Close it</button>
          </Empty>
        ) : (
          <textarea
            class="sheet"
            aria-label="The document's text"
            placeholder="Paste a report: text, Markdown, CSV, or cells from a spreadsheet."
            spellcheck={false}
            value={source.document}
            onInput={(event) => change({ document: event.target.value })}
          />
        )}
      </section>
      <aside class="pane" aria-label="Question">
        <Form class="toolbar" onSubmit={() => ask(question, source)}>
          <input
            class="grow"
            data-key="/"
            aria-label="Question"
            placeholder="A question whose answer is a number"
            required
            value={question}
            onInput={(event) => setQuestion(event.target.value)}
          />
          <button class="primary" disabled={asking.busy}>
            {asking.busy ? "Working…" : "Ask"}
          </button>
        </Form>
        <Refused error={asking.error} />
        {traced ? (
          <Answer {...{ traced, derivations, shown }} onShow={setShown} />
        ) : (
          asking.busy || (
            <Empty title="See the cells behind an answer">
              <p>
                Ask for a change, a ratio, a sum or an average. Each operand is marked where it stands. No model is
                needed.
              </p>
              {!source.document && !source.workbook && <button onClick={tryExample}>Try an example</button>}
            </Empty>
          )
        )}
      </aside>
    </>
  );
}

import example from "../../../rules/demo/report.md";
import { call } from "../api.js";
import { useAction } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Badge, Choice, Empty, Form, Item, Items, Refused } from "../parts/common.jsx";
import { percent, printable, sentence } from "../text.js";

const EXAMPLE_QUESTION = "What was the percentage change in revenue from 2024 to 2025?";
const FORMATS = ["markdown", "csv", "tsv", "json"];
const SIGNS = { add: "+", subtract: "−", multiply: "×", divide: "÷", exp: "^", greater: ">" };
const MOST_BYTES = 1_000_000;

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
  return (
    <div class="scroll pad stack" aria-label="Answer" aria-live="polite">
      <div>
        <div class="row">
          <span class="big">{traced.decided ? figure(traced.answer) : "Undecided"}</span>
          {traced.decided && <Badge tone="good">decided</Badge>}
        </div>
        <p class="muted">{sentence(traced.reason)}</p>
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
              <span class="muted figure">{percent(each.confidence)}</span>
            </Item>
          ))}
        </Items>
      )}
    </div>
  );
}

export function Document() {
  const [{ text, format }, setSource] = useState({ text: "", format: "markdown" });
  const [question, setQuestion] = useState("");
  const [decimal, setDecimal] = useState("");
  const [tab, setTab] = useState("source");
  const [shown, setShown] = useState(0);
  const asking = useAction();
  const picker = useRef();
  const traced = asking.result;
  const derivations = traced ? [traced.derivation, ...traced.alternatives].filter(Boolean) : [];
  const change = (fields) => (setSource({ text, format, ...fields }), asking.clear());

  const ask = (question, document, format) =>
    asking.run(async () => {
      if (!document.trim()) throw new Error("Paste a document on the left first, or open one.");
      const result = await call("studio_ask", { question, document, format, decimal: decimal || null });
      setShown(0);
      setTab("page");
      return result;
    });
  function tryExample() {
    setSource({ text: example, format: "markdown" });
    setQuestion(EXAMPLE_QUESTION);
    ask(EXAMPLE_QUESTION, example, "markdown");
  }
  function open({ target }) {
    const [file] = target.files;
    if (!file) return;
    asking.run(async () => {
      if (file.size > MOST_BYTES) throw new Error(`${file.name} is larger than 1 MB.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2)] ?? "utf-8";
      const suffix = file.name.split(".").pop().toLowerCase();
      try {
        const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
        setSource({ text, format: FORMATS.includes(suffix) ? suffix : "markdown" });
      } catch {
        throw new Error(`${file.name} is not Unicode text. Save it as UTF-8, or use \`tenet ask\`, which reads more.`);
      }
    });
    target.value = "";
  }

  return (
    <>
      <section class="pane" aria-label="Document">
        <div class="toolbar">
          {traced && (
            <Choice label="Show" options={{ page: "As read", source: "Source" }} value={tab} onChange={setTab} />
          )}
          <span class="grow" />
          <select aria-label="Format" value={format} onChange={(event) => change({ format: event.target.value })}>
            {FORMATS.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          <select aria-label="Decimal mark" value={decimal} onChange={(event) => setDecimal(event.target.value)}>
            <option value="">decimal mark: detect</option>
            <option value=".">decimal point</option>
            <option value=",">decimal comma</option>
          </select>
          <button onClick={() => picker.current.click()}>Open a file</button>
          <input ref={picker} type="file" hidden accept=".md,.markdown,.txt,.csv,.tsv,.json" onChange={open} />
        </div>
        {traced && tab === "page" ? (
          <Page traced={traced} derivation={derivations[shown]} />
        ) : (
          <textarea
            class="sheet"
            aria-label="The document's text"
            placeholder="Paste a report: text, Markdown, CSV, or cells from a spreadsheet."
            spellcheck={false}
            value={text}
            onInput={(event) => change({ text: event.target.value })}
          />
        )}
      </section>
      <aside class="pane" aria-label="Question">
        <Form class="toolbar" onSubmit={() => ask(question, text, format)}>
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
              {!text && <button onClick={tryExample}>Try an example</button>}
            </Empty>
          )
        )}
      </aside>
    </>
  );
}

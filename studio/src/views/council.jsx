import { call } from "../api.js";
import { useAction, useKept, useLatest, useOffset, useOperation, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Dialog, Empty, Form, Item, Items, Pager, Refused } from "../parts/common.jsx";
import { printable } from "../text.js";
import { Deliberation, Status } from "./deliberation.jsx";
import { Judgments } from "./judgments.jsx";
import { Reputation } from "./reputation.jsx";

const PAGE = 30;

const BLANK = { question: "", facts: "", bench: "analyst, skeptic, forecaster" };

const parts = (text, separator) =>
  text
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);

function Ask({ form, onChange, onAsk, onClose }) {
  const bind = (name) => ({ value: form[name], onInput: (event) => onChange({ ...form, [name]: event.target.value }) });
  return (
    <Dialog title="Ask the council" onClose={onClose}>
      <Form class="stack tight" onSubmit={onAsk}>
        <label class="field">
          Question <input required {...bind("question")} />
        </label>
        <label class="field">
          Facts that seats may cite, one a line <textarea rows={4} {...bind("facts")} />
        </label>
        <label class="field">
          Seats; leave it empty for all <input {...bind("bench")} />
        </label>
        <div class="row end">
          <button class="primary">Ask</button>
        </div>
      </Form>
    </Dialog>
  );
}

/** A question that was put from this page. It takes the user nowhere when it ends. */
function Sitting({ form, onEdit, onDismiss }) {
  const { branch, go } = useStudio();
  const asking = useAction();
  const { current: matter } = useRef({
    question: form.question,
    facts: parts(form.facts, "\n"),
    bench: parts(form.bench, ","),
    branch,
  });
  const ask = () => asking.run(() => call("council_ask", matter));
  useEffect(() => void ask(), []);
  return (
    <section class="stack tight" aria-label="Sitting">
      {asking.error ? (
        <>
          <strong>{printable(form.question)}</strong>
          <p class="lines muted">{printable(form.facts)}</p>
          <Refused error={asking.error} />
          <div class="row">
            <button onClick={ask}>Resume</button>
            <button onClick={onEdit}>Edit</button>
            <button onClick={onDismiss}>Dismiss</button>
          </div>
        </>
      ) : (
        <div class="row">
          <span class="muted clip grow">
            {asking.result ? "Finished" : "Sitting"}: {printable(form.question)}
          </span>
          {asking.result && (
            <button onClick={() => (onDismiss(), go("council", { show: asking.result.id }))}>
              Show {asking.result.id}
            </button>
          )}
        </div>
      )}
    </section>
  );
}

export function Council() {
  const { params, go, overview, branch } = useStudio();
  const [offset, setOffset] = useOffset(branch);
  const [asking, setAsking] = useState(false);
  const [form, setForm] = useKept("matter", BLANK);
  const [sittings, setSittings] = useState([]);
  const { data: listed, error } = useOperation("council_list", { limit: PAGE, offset });
  const data = useLatest(listed);
  if (!data) return <Refused error={error} />;

  const dismiss = (sitting) => setSittings((old) => old.filter((each) => each !== sitting));
  const convene = () => (
    setSittings([...sittings, { ...form }]),
    setForm({ ...BLANK, bench: form.bench }),
    setAsking(false)
  );
  const ask = Object.keys(overview.models).length > 0 && (
    <button onClick={() => setAsking(true)}>Ask the council</button>
  );
  const shown = params.show ?? data.deliberations[0]?.id;
  const entry = (show, children, tall) => (
    <Item
      key={show}
      class={tall ? "entry tall" : "entry"}
      current={show === shown}
      onClick={() => go("council", { show })}
    >
      {children}
    </Item>
  );
  return (
    <div class="pane">
      <Refused error={error} />
      <div class="sittings pad stack tight">
        {sittings.map((each) => (
          <Sitting
            key={each}
            form={each}
            onEdit={() => (setForm(each), setAsking(true), dismiss(each))}
            onDismiss={() => dismiss(each)}
          />
        ))}
      </div>
      <div class="view council">
        {data.total === 0 ? (
          <Empty title="The council has not sat yet">
            <p>
              Seats deliberate on a question and stake forecasts. You grade those, and the grades set each seat's
              weight.
            </p>
            {ask || (
              <p>
                It needs a model: start the studio with <code>--llm SPEC</code>, or open the ledger of{" "}
                <code>tenet council ask</code> with <code>--db</code>.
              </p>
            )}
          </Empty>
        ) : (
          <>
            <div class="pane side">
              <Items as="nav" class="scroll list" aria-label="Council">
                {entry("judgments", "Judgments to grade")}
                {entry("reputation", "Reputation and calibration")}
                <h3>Deliberations</h3>
                {data.deliberations.map(({ id, question, date, status }) =>
                  entry(
                    id,
                    <span class="grow">
                      <span class="clamp">{printable(question)}</span>
                      <span class="row spread">
                        <span class="muted small">
                          {id}, {date}
                        </span>{" "}
                        <Status status={status} />
                      </span>
                    </span>,
                    true,
                  ),
                )}
              </Items>
              <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset} />
              {ask && <div class="toolbar foot">{ask}</div>}
            </div>
            <div class="pane scroll" key={shown}>
              <div class="sheaf stack">
                {shown === "judgments" ? (
                  <Judgments />
                ) : shown === "reputation" ? (
                  <Reputation />
                ) : (
                  <Deliberation id={shown} />
                )}
              </div>
            </div>
          </>
        )}
      </div>
      {asking && <Ask form={form} onChange={setForm} onAsk={convene} onClose={() => setAsking(false)} />}
    </div>
  );
}

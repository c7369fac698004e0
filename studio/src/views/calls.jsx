import { useDebounced, useLatest, useOffset, useOperation, useStudio } from "../hooks.js";
import { useEffect, useState } from "../libraries.js";
import { Badge, Empty, Items, Pager, Refused, Search } from "../parts/common.jsx";
import { number, printable, shorten } from "../text.js";

const PAGE = 25;
const POLL_MS = 3000;
const TONES = { passed: "good", refused: "bad" };

const duration = (seconds) => (seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`);
/** Long prompts tend to start alike, and to end with what is asked. */
const lastLine = (prompt) => prompt.trim().replace(/^[^]*\n(?=.{30})/, "… ");
const Gate = ({ gate }) => <Badge tone={TONES[gate.result]}>{gate.result}</Badge>;
const Origin = ({ live }) => (
  <Badge
    tone={live && "violet"}
    title={live ? "The model was called since the studio started." : "The ledger or a rule file had this call."}
  >
    {live ? "live" : "recorded"}
  </Badge>
);
const Passage = ({ title, text }) => (
  <section>
    <h3>{title}</h3>
    <pre class="text">{printable(text)}</pre>
  </section>
);

function Call({ call }) {
  return (
    <aside class="pane scroll pad stack" aria-label="Call">
      <div class="row">
        <h2 class="mono grow">&{call.name}</h2>
        {call.in_use && (
          <Badge tone="accent" title="Beliefs of this branch rest on it now.">
            in use
          </Badge>
        )}
        <Origin live={call.live} />
      </div>
      <Passage title="Prompt" text={call.prompt} />
      <Passage title="Answer" text={call.answer} />
      {call.reply !== call.answer && <Passage title="The model's own words" text={call.reply} />}
      <section>
        <h3>
          Gate <Gate gate={call.gate} />
        </h3>
        <p class="lines">{printable(call.gate.detail)}</p>
      </section>
      <dl class="pairs">
        <dt>Model</dt>
        <dd>{call.model}</dd>
        <dt>Time</dt>
        <dd>{duration(call.seconds)}</dd>
        <dt>Tokens</dt>
        <dd>
          {number(call.prompt_tokens)} in, {number(call.reply_tokens)} out
        </dd>
      </dl>
    </aside>
  );
}

export function Calls() {
  const { params, go } = useStudio();
  const [typed, setTyped] = useState("");
  const search = useDebounced(typed, 150);
  const [offset, setOffset] = useOffset(search);
  // A call can be recorded without a revision, as a chat completion is.
  const [polls, setPolls] = useState(0);
  const including = /^\d{1,15}$/.test(params.call) ? Number(params.call) : undefined;
  const {
    data: read,
    error,
    loading,
  } = useOperation("studio_calls", { search, offset, including, limit: PAGE }, polls);
  const data = useLatest(read);
  useEffect(() => {
    const poll = () =>
      !document.hidden && document.querySelector("main.calls:not([hidden])") && setPolls((old) => old + 1);
    poll();
    const timer = setInterval(poll, POLL_MS);
    return () => clearInterval(timer);
  }, [params]);

  if (!data) return <Refused error={error} />;
  if (!data.total && !typed && !search) {
    return (
      <Empty title="No model has been called">
        <p>
          The calls of <code>ask</code> steps, of the chat and of the council appear here, each with its prompt and
          answer.
        </p>
        <p>
          Name a model with <code>tenet studio --llm SPEC</code>.
        </p>
      </Empty>
    );
  }
  const chosen = params.call ? data.calls.find((call) => call.number === including) : data.calls[0];
  return (
    <>
      <section class="pane" aria-label="Table">
        <div class="toolbar">
          <Search
            label="Search prompts and answers"
            value={typed}
            onChange={(text) => (setTyped(text), go("calls", {}))}
          />
        </div>
        <Refused error={error} />
        {params.call && !chosen && !loading && <div class="notice warn">There is no model call {params.call}.</div>}
        <div class="scroll">
          <table class="fixed" aria-label="Model calls">
            <thead>
              <tr>
                <th>prompt</th>
                <th class="answer">answer</th>
                <th class="tag">gate</th>
                <th class="time figure">time</th>
                <th class="tag">origin</th>
              </tr>
            </thead>
            <Items as="tbody">
              {data.calls.map((call) => (
                <tr
                  key={call.number}
                  data-item
                  aria-current={call === chosen}
                  onClick={() => go("calls", { call: call.number })}
                >
                  <td>
                    <span class="clip">{printable(shorten(lastLine(call.prompt), 200))}</span>
                  </td>
                  <td>
                    <span class="clip">{printable(shorten(call.answer, 200))}</span>
                  </td>
                  <td>
                    <Gate gate={call.gate} />
                  </td>
                  <td class="figure">{duration(call.seconds)}</td>
                  <td>
                    <Origin live={call.live} />
                  </td>
                </tr>
              ))}
            </Items>
          </table>
          {!data.total && <Empty title="No call matches" />}
        </div>
        <Pager
          offset={data.offset}
          size={PAGE}
          total={data.total}
          onChange={(to) => (setOffset(to), go("calls", {}))}
        />
      </section>
      {chosen && <Call call={chosen} />}
    </>
  );
}

import { completion, servedModels } from "../api.js";
import { useAction, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Badge, Empty, Form, Refused } from "../parts/common.jsx";
import { count, printable, sentence, words } from "../text.js";

const CONSENSUS = "tenet/consensus";
const TONES = { high: "good", medium: "warn", low: "bad", clarification_needed: "violet" };

function Claims({ title, claims }) {
  return (
    claims?.length > 0 && (
      <details open={title === "Disputed"}>
        <summary>
          {title} <span class="muted">{claims.length}</span>
        </summary>
        <ul>
          {claims.map((claim) => (
            <li class="lines">{printable(claim.text)}</li>
          ))}
        </ul>
      </details>
    )
  );
}

/** What the server says of a reply, in the completion's field `tenet`. */
function Standing({ about }) {
  const { go, switchTo } = useStudio();
  return (
    <div class="standing">
      <div class="row wrap">
        {about.integrity && (
          <Badge tone={TONES[about.integrity]}>
            {about.integrity === "clarification_needed" ? words(about.integrity) : `${about.integrity} integrity`}
          </Badge>
        )}
        {Object.entries(about.gates ?? {}).map(([tier, { passed }]) => (
          <Badge tone={passed ? "good" : "bad"}>
            {tier}: gates {passed ? "passed" : "refused"}
          </Badge>
        ))}
        <span class="muted small">
          {[about.mode ? `${about.mode} mode` : `from the ${about.served_from}`, count(about.calls, "live call")]
            .filter(Boolean)
            .join(" · ")}
        </span>
        {about.branch && (
          <button class="link" onClick={() => (switchTo(about.branch), go("beliefs", {}))}>
            open its branch
          </button>
        )}
      </div>
      {about.reason && <p class="muted">{printable(sentence(about.reason))}</p>}
      <Claims title="Agreed" claims={about.agreed} />
      <Claims title="Disputed" claims={about.disputed} />
      {about.answers?.length > 1 && (
        <Claims
          title="Each model's answer"
          claims={about.answers.map(({ model, text }) => ({ text: `${model}: ${text}` }))}
        />
      )}
      <Claims
        title="Failed"
        claims={Object.entries(about.failed ?? {}).map(([model, reason]) => ({ text: `${model}: ${reason}` }))}
      />
    </div>
  );
}

export function Chat() {
  const { overview } = useStudio();
  const hasModel = Object.keys(overview.models).length > 0;
  const [wanted, setModel] = useState();
  const [turns, setTurns] = useState([]);
  const [typed, setTyped] = useState("");
  const [listing, sending] = [useAction(), useAction()];
  const [stopper, end] = [useRef(), useRef()];
  const models = listing.result ?? [];
  const model = wanted ?? (hasModel && models.includes(CONSENSUS) ? CONSENSUS : "tenet");
  useEffect(() => void listing.run(servedModels), []);
  useEffect(() => void end.current.scrollIntoView({ block: "end" }), [turns, sending.error]);

  function send() {
    if (sending.busy || !typed.trim()) return;
    const said = [...turns, { role: "user", content: typed }];
    const reply = { role: "assistant", content: "", model };
    const { signal } = (stopper.current = new AbortController());
    setTurns([...said, reply]);
    setTyped("");
    sending.run(async () => {
      try {
        for await (const chunk of completion(
          model,
          said.map(({ role, content }) => ({ role, content })),
          signal,
        )) {
          reply.content += chunk.choices[0]?.delta.content ?? "";
          reply.about = chunk.tenet ?? reply.about;
          setTurns([...said, reply]);
        }
      } catch (error) {
        // The message returns to the field, to be sent again.
        setTurns(turns);
        setTyped((since) => since || typed);
        if (!signal.aborted) throw error;
      }
    });
  }
  function onKeyDown(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    send();
  }

  return (
    <section class="pane">
      <div class="toolbar">
        <select aria-label="Model" value={model} onChange={(event) => setModel(event.target.value)}>
          {models.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <span class="muted clip grow">
          {[...new Set(Object.values(overview.models))].join(", ") || "No model is named."}
        </span>
        <button disabled={!turns.length || sending.busy} onClick={() => (setTurns([]), sending.clear())}>
          New chat
        </button>
      </div>
      <div class="scroll">
        <div class="talk" role="log" aria-label="Conversation">
          {turns.length === 0 && (
            <Empty title="See whether the models agree">
              <p>
                <code>{CONSENSUS}</code> compares several answers, and gives each reply a level of integrity: high,
                medium, low, or clarification needed.
              </p>
              {hasModel || (
                <p>
                  It needs a model: start the studio with <code>--llm SPEC</code>. Until then, <code>tenet</code>{" "}
                  answers numeric questions about a table that you paste.
                </p>
              )}
            </Empty>
          )}
          {turns.map(({ role, content, model, about }) => (
            <article class={`turn ${role}`}>
              {model && <h3>{model}</h3>}
              <p class="lines">{printable(content) || (!about && <span class="muted">Thinking…</span>)}</p>
              {about && <Standing about={about} />}
            </article>
          ))}
          <Refused error={sending.error ?? listing.error} />
          <div ref={end} />
        </div>
      </div>
      <Form class="talk row compose" onSubmit={send}>
        <textarea
          class="grow"
          rows={2}
          data-key="/"
          aria-label="Message"
          placeholder="Enter sends, and Shift Enter starts a line"
          value={typed}
          onInput={(event) => setTyped(event.target.value)}
          onKeyDown={onKeyDown}
        />
        {sending.busy ? (
          <button key="stop" type="button" onClick={() => stopper.current.abort()}>
            Stop
          </button>
        ) : (
          <button key="send" class="primary">
            Send
          </button>
        )}
      </Form>
    </section>
  );
}

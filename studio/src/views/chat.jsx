import { call, completion, servedModels } from "../api.js";
import { useAction, useKept, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Badge, Empty, Form, Line, Refused } from "../parts/common.jsx";
import { count, printable, sentence, words } from "../text.js";

const CONSENSUS = "tenet/consensus";
const TONES = { high: "good", medium: "warn", low: "bad", clarification_needed: "violet" };

/** Replies name a model by its role. */
const modelName = (role, models) => (models[role] && models[role] !== role ? `${role} (${models[role]})` : role);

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
  const { go, switchTo, overview } = useStudio();
  const named = (role) => modelName(role, overview.models);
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
          {[
            about.mode && `${about.mode} mode`,
            (!about.mode || about.served_from === "record") && `from the ${about.served_from}`,
            count(about.calls, "live call"),
          ]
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
          claims={about.answers.map(({ model, text }) => ({ text: `${named(model)}: ${text}` }))}
        />
      )}
      <Claims
        title="Failed"
        claims={Object.entries(about.failed ?? {}).map(([model, reason]) => ({ text: `${named(model)}: ${reason}` }))}
      />
    </div>
  );
}

async function grade(command, turns) {
  const [, outcome, model] = command.trim().match(/^\/grade\s+(correct|partial|incorrect)(?:\s+(\S+))?$/i) ?? [];
  const conversation = turns.findLast((turn) => turn.about?.conversation)?.about.conversation;
  if (!outcome) throw new Error("Write `/grade correct`, `partial` or `incorrect`, and perhaps a model's role.");
  if (!conversation) throw new Error(`There is no reply of \`${CONSENSUS}\` to grade.`);
  const graded = await call("chat_grade", { conversation, outcome: outcome.toLowerCase(), model });
  return `${graded.model} was ${graded.outcome}. Its reputation is now ${graded.reputation.toFixed(2)}.`;
}

/** A message with its reply. One that failed stays, to be sent again. */
function Turn({ turn: { said, reply, model, about, done, error }, onRetry }) {
  return (
    <>
      <article class="turn user">
        <p class="lines">{printable(said)}</p>
      </article>
      {error ? (
        <Refused error={error}>
          <button disabled={!onRetry} onClick={onRetry}>
            Send again
          </button>
        </Refused>
      ) : (
        <article class="turn assistant">
          {model && <h3>{model}</h3>}
          <p class="lines">
            {reply.trim() ? printable(reply) : <span class="muted">{done ? "The reply is empty." : "Thinking…"}</span>}
          </p>
          {about && <Standing about={about} />}
        </article>
      )}
    </>
  );
}

export function Chat() {
  const { overview } = useStudio();
  const hasModel = Object.keys(overview.models).length > 0;
  const [wanted, setModel] = useState();
  const [turns, setTurns] = useState([]);
  const [typed, setTyped] = useKept("message", "");
  const [listing, sending] = [useAction(), useAction()];
  const [stopper, end] = [useRef(), useRef()];
  const models = listing.result ?? [];
  const model = wanted ?? (hasModel && models.includes(CONSENSUS) ? CONSENSUS : "tenet");
  useEffect(() => void listing.run(servedModels), []);
  useEffect(() => void end.current.scrollIntoView({ block: "end" }), [turns]);

  function say(said, before = turns) {
    const isCommand = /^\s*\/grade\b/i.test(said);
    const turn = { said, reply: "", model: !isCommand && model };
    const update = (fields) => setTurns([...before, Object.assign(turn, fields)]);
    const held = before.filter((each) => each.model && !each.error);
    const messages = held.flatMap(({ said, reply }) => [
      { role: "user", content: said },
      { role: "assistant", content: reply },
    ]);
    const { signal } = (stopper.current = new AbortController());
    update();
    sending.run(async () => {
      try {
        if (isCommand) return update({ reply: await grade(said, before), done: true });
        for await (const chunk of completion(model, [...messages, { role: "user", content: said }], signal)) {
          update({ reply: turn.reply + (chunk.choices[0]?.delta.content ?? ""), about: chunk.tenet ?? turn.about });
        }
        update({ done: true });
      } catch (error) {
        update({ error: signal.aborted ? new Error("You stopped it.") : error });
      }
    });
  }
  function send() {
    if (sending.busy || !typed.trim()) return;
    setTyped("");
    say(typed);
  }
  const retry = (turn) => () =>
    say(
      turn.said,
      turns.filter((each) => each !== turn),
    );

  return (
    <section class="pane">
      <div class="toolbar">
        <select aria-label="Model" value={model} onChange={(event) => setModel(event.target.value)}>
          {models.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
        <span class="muted clip grow">
          {Object.keys(overview.models)
            .map((role) => modelName(role, overview.models))
            .join(", ") || "No model is named."}
        </span>
        <button disabled={!turns.length || sending.busy} onClick={() => setTurns([])}>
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
          {turns.map((turn) => (
            <Turn turn={turn} onRetry={sending.busy ? undefined : retry(turn)} />
          ))}
          <Refused error={listing.error} />
          <div ref={end} />
        </div>
      </div>
      <Form class="talk row compose" onSubmit={send}>
        <Line
          spellcheck
          class="grow"
          rows={2}
          data-key="/"
          aria-label="Message"
          placeholder="Enter sends, and Shift Enter starts a line"
          value={typed}
          onInput={(event) => setTyped(event.target.value)}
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

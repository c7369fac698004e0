import { call, pending } from "../api.js";
import { useAction, useOperation, useStudio } from "../hooks.js";
import { Badge, Refused } from "../parts/common.jsx";
import { percent, printable, sentence, words } from "../text.js";
import { Forecasts } from "./judgments.jsx";

const TONES = {
  believed: "good",
  undecided: "warn",
  rejected: "bad",
  withdrawn: "bad",
  disproven: "bad",
  sitting: "violet",
  vindicated: "good",
};

export const Status = ({ status }) => <Badge tone={TONES[status]}>{words(status)}</Badge>;

const Section = ({ title, items, children }) =>
  items.length > 0 && (
    <section class="stack tight" aria-label={title}>
      <h3>{title}</h3>
      {items.map(children)}
    </section>
  );

const Said = ({ seat, about, text, evidence = [], children }) => (
  <div class="said">
    <div class="row wrap">
      <strong>{seat}</strong> {about}
    </div>
    {text && <p class="lines">{printable(text)}</p>}
    {evidence.map((each) => (
      <p class="muted small" title={each.reference}>
        Cites: {printable(each.text)} {each.exists || <Badge tone="bad">gone</Badge>}
      </p>
    ))}
    {children}
  </div>
);

function Resume({ id }) {
  const { branch } = useStudio();
  const resuming = useAction();
  function resume() {
    if ([...pending].some((task) => ["council_ask", "studio_resume"].includes(task.name))) {
      throw new Error("A sitting is under way. Wait for it, or stop it.");
    }
    return call("studio_resume", { deliberation: id, branch });
  }
  return (
    <div>
      <Refused error={resuming.error} />
      <button disabled={resuming.busy} onClick={() => resuming.run(resume)}>
        Resume {id}
      </button>
    </div>
  );
}

export function Deliberation({ id }) {
  const { data, error } = useOperation("council_show", { deliberation: id });
  const given = useOperation("studio_given", { deliberation: id }).data?.facts ?? [];
  if (!data) return <Refused error={error} />;
  const sitting = data.status === "sitting";
  const wording = (position) => printable(data.positions.find((each) => each.id === position)?.text ?? position);
  const stance = (verb, position) => (
    <span class="muted">
      {verb} {wording(position)}
    </span>
  );
  return (
    <>
      <header>
        <p class="muted small">
          {data.id}, {data.date}
        </p>
        <h1>{printable(data.question)}</h1>
        <div class="row wrap">
          <strong>Verdict: {data.verdict === "UNDECIDED" ? "none" : wording(data.verdict)}</strong>
          <Status status={data.status} />
          <Badge>validity: {data.validity}</Badge>
          <Badge>trust: {data.trust_basis}</Badge>
        </div>
        {sitting ? <Resume id={id} /> : <p class="muted">{printable(sentence(data.reason))}</p>}
      </header>
      <Section title="Facts given" items={given}>
        {(fact) => <p>{printable(fact)}</p>}
      </Section>
      <Section title="Positions" items={data.positions}>
        {({ id, text, share, seats }) => (
          <div class="position">
            <span>{printable(text)}</span>
            <progress class={id === data.leading ? "leading" : ""} value={share} aria-label="Share of the weight" />
            <span class="figure">{percent(share)}</span>
            <span class="muted">{seats.join(", ")}</span>
          </div>
        )}
      </Section>
      <Section title="Dissent" items={data.dissent}>
        {({ seat, position, opinion, ended }) => (
          <Said seat={seat} text={opinion} about={[stance("for", position), <Status status={ended} />]} />
        )}
      </Section>
      <Section title="Claims" items={data.claims}>
        {(claim) => (
          <Said
            {...claim}
            about={[
              stance("for", claim.position),
              <span class="muted">· {percent(claim.confidence)} sure</span>,
              <Badge>{words(claim.standing)}</Badge>,
            ]}
          />
        )}
      </Section>
      <Section title="Objections" items={data.objections}>
        {(objection) => (
          <Said
            {...objection}
            about={[stance("against", objection.position), objection.defeats && <Badge tone="bad">defeats it</Badge>]}
          >
            {objection.answers.map((answer) => (
              <Said {...answer} about={<span class="muted">answers</span>} />
            ))}
          </Said>
        )}
      </Section>
      <Section title="Breaches of the constitution" items={data.breaches}>
        {({ article, text, waived }) => (
          <Said seat={words(article)} text={text} about={waived && <Badge tone="warn">waived</Badge>} />
        )}
      </Section>
      <Section title="Unknowns" items={data.unknowns}>
        {(remark) => <Said {...remark} />}
      </Section>
      <Section title="Actions" items={data.actions}>
        {(remark) => <Said {...remark} />}
      </Section>
      <Section title="Absent" items={data.seats.filter((seat) => !seat.present && !sitting)}>
        {({ seat, absent_because }) => <Said seat={seat} text={absent_because} />}
      </Section>
      {data.forecasts.length > 0 && (
        <section aria-label="Forecasts">
          <h3>Forecasts</h3>
          <Forecasts forecasts={data.forecasts} />
        </section>
      )}
    </>
  );
}

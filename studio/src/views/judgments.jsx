import { call } from "../api.js";
import { useAction, useOffset, useOperation, useStudio } from "../hooks.js";
import { useState } from "../libraries.js";
import { Badge, Dialog, Form, Pager, Refused } from "../parts/common.jsx";
import { count, percent, printable } from "../text.js";

const PAGE = 30;
const TONES = { correct: "good", partial: "warn", incorrect: "bad", due: "warn" };

function Grade({ forecast, onGraded, onClose }) {
  const { branch } = useStudio();
  const grading = useAction();
  const outcomes = ["correct", "partial", "incorrect", ...(forecast.reviews_due.length ? ["open"] : [])];
  const grade = (fields) =>
    grading.run(async () => onGraded(await call("council_grade", { ...fields, forecast: forecast.id, branch })));
  return (
    <Dialog title={`Grade ${forecast.id}`} onClose={onClose}>
      <dl class="pairs">
        <dt>Question</dt>
        <dd>{printable(forecast.question)}</dd>
        <dt>Forecast</dt>
        <dd>
          {printable(forecast.position)}, at {percent(forecast.probability)}
        </dd>
        <dt>Wrong if</dt>
        <dd>{printable(forecast.falsifier ?? "–")}</dd>
      </dl>
      <Form class="stack tight" onSubmit={grade}>
        <div class="row wrap" role="radiogroup" aria-label="Outcome">
          {outcomes.map((outcome) => (
            <label class="option">
              <input type="radio" name="outcome" value={outcome} required />{" "}
              {outcome === "open" ? "still open" : outcome}
            </label>
          ))}
        </div>
        <label class="field">
          What was observed <input name="evidence" required />
        </label>
        <Refused error={grading.error} />
        <div class="row end">
          <button class="primary" disabled={grading.busy}>
            Record the grade
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

function Graded({ graded: { forecasts, withdrawn, restored } }) {
  const lines = [
    ...forecasts.map(({ id, grade }) => (grade ? `${id} is graded ${grade.outcome}.` : `${id} stays open.`)),
    withdrawn.length > 0 && `Withdrawn: the verdict of ${withdrawn.join(", ")}.`,
    restored.length > 0 && `Restored: the verdict of ${restored.join(", ")}.`,
  ];
  return (
    <div class={`notice ${withdrawn.length ? "warn" : "good"}`} role="status">
      {lines.filter(Boolean).join(" ")}
    </div>
  );
}

export function Forecasts({ forecasts, withQuestions }) {
  const [{ grading, graded }, setState] = useState({});
  return (
    <>
      {graded && <Graded graded={graded} />}
      {forecasts.length > 0 && (
        <table class="boxed" aria-label="Forecasts">
          <thead>
            <tr>
              <th class="narrow">forecast</th>
              <th>says</th>
              <th class="narrow figure">chance</th>
              <th class="narrow">due</th>
              <th class="narrow">state</th>
              <th class="narrow" />
            </tr>
          </thead>
          <tbody>
            {forecasts.map((forecast) => {
              const state = forecast.grade?.outcome ?? forecast.state;
              return (
                <tr key={forecast.id}>
                  <td class="narrow">
                    <code>{forecast.id}</code>
                  </td>
                  <td>
                    {withQuestions && `${printable(forecast.question)} `}
                    <strong>{printable(forecast.position)}</strong>
                    {forecast.falsifier && <div class="muted small">Wrong if: {printable(forecast.falsifier)}</div>}
                    {forecast.grade && <div class="muted small">Observed: {printable(forecast.grade.evidence)}</div>}
                  </td>
                  <td class="figure">{percent(forecast.probability)}</td>
                  <td class="narrow">{forecast.due ?? "–"}</td>
                  <td class="narrow">
                    <Badge tone={TONES[state]}>{state}</Badge>
                    {state !== "due" && forecast.reviews_due.length > 0 && (
                      <div class="muted small">{forecast.reviews_due.at(-1)}-day review due</div>
                    )}
                  </td>
                  <td class="narrow">
                    {state !== "incomplete" && (
                      <button aria-label={`Grade ${forecast.id}`} onClick={() => setState({ grading: forecast })}>
                        Grade
                      </button>
                    )}
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      )}
      {grading && (
        <Grade forecast={grading} onGraded={(graded) => setState({ graded })} onClose={() => setState({ graded })} />
      )}
    </>
  );
}

export function Judgments() {
  const [offset, setOffset] = useOffset();
  const { data, error } = useOperation("council_judgments", { limit: PAGE, offset });
  if (!data) return <Refused error={error} />;
  const waiting = Object.entries(data.waiting_on).map(
    ([whom, n]) => `${n} on ${whom === "clock" ? "the clock" : whom}`,
  );
  return (
    <>
      <header>
        <h1>Judgments to grade</h1>
        <p class="muted">
          {data.total
            ? `${count(data.total, "forecast is", "forecasts are")} waiting: ${waiting.join(", ")}. Today is ${data.today}.`
            : "Every forecast is graded."}
        </p>
      </header>
      <div>
        <Forecasts forecasts={data.judgments} withQuestions />
      </div>
      <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset} />
    </>
  );
}

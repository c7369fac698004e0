import { call } from "../api.js";
import { useAction, useOffset, useOperation, useStudio } from "../hooks.js";
import { useState } from "../libraries.js";
import { Dialog, Empty, Form, Item, Items, Pager, Refused } from "../parts/common.jsx";
import { printable } from "../text.js";
import { Deliberation, Status } from "./deliberation.jsx";
import { Judgments } from "./judgments.jsx";
import { Reputation } from "./reputation.jsx";

const PAGE = 30;

function Ask({ onClose }) {
  const { branch, go } = useStudio();
  const asking = useAction();
  const parts = (text, separator) =>
    text
      .split(separator)
      .map((part) => part.trim())
      .filter(Boolean);
  const ask = ({ question, facts, bench }) =>
    asking.run(async () => {
      const { id } = await call("council_ask", {
        question,
        facts: parts(facts, "\n"),
        bench: parts(bench, ","),
        branch,
      });
      go("council", { show: id });
      onClose();
    });
  return (
    <Dialog title="Ask the council" onClose={onClose}>
      <Form class="stack tight" onSubmit={ask}>
        <label class="field">
          Question <input name="question" required />
        </label>
        <label class="field">
          Facts that seats may cite, one a line <textarea name="facts" rows={4} />
        </label>
        <label class="field">
          Seats; leave it empty for all <input name="bench" defaultValue="analyst, skeptic, forecaster" />
        </label>
        <Refused error={asking.error} />
        <div class="row end">
          {asking.busy && <span class="muted">It goes on if you close this.</span>}
          <button class="primary" disabled={asking.busy}>
            {asking.busy ? "The council is sitting…" : "Ask"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

export function Council() {
  const { params, go, overview, branch } = useStudio();
  const [offset, setOffset] = useOffset(branch);
  const [asking, setAsking] = useState(false);
  const { data, error } = useOperation("council_list", { limit: PAGE, offset });
  if (!data) return <Refused error={error} />;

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
    <>
      {data.total === 0 ? (
        <Empty title="The council has not sat yet">
          <p>
            Seats deliberate on a question and stake forecasts. You grade those, and the grades set each seat's weight.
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
      {asking && <Ask onClose={() => setAsking(false)} />}
    </>
  );
}

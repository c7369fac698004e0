import { call } from "../api.js";
import { beliefsIn, useAction, useDebounced, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { Change, Tally, headline } from "../parts/change.jsx";
import { Badge, Choice, Empty, FileButton, Form, Item, Items, Line, Refused, Search } from "../parts/common.jsx";
import { Bindings, Grid } from "../parts/grid.jsx";
import { Inspector, RepairList } from "../parts/inspector.jsx";
import { Term } from "../parts/term.jsx";
import { DATA_FILES } from "../parts/upload.jsx";
import { number } from "../text.js";

function Predicates({ chosen, onChoose }) {
  const { overview } = useStudio();
  const { predicates } = overview;
  const entry = (signature, label, count) => (
    <Item
      key={signature}
      class="entry"
      current={signature === chosen}
      onClick={() => onChoose(signature)}
      title={signature}
    >
      <span class="clip">{label}</span>
      <span class="muted figure">{number(count)}</span>
    </Item>
  );
  return (
    <Items as="nav" class="pane side scroll" aria-label="Predicates">
      {entry(undefined, "All beliefs", beliefsIn(overview))}
      {predicates.length > 0 && <h3>Predicates</h3>}
      {predicates.map(({ signature, count }) => entry(signature, <code>{signature}</code>, count))}
    </Items>
  );
}

function NoBeliefs() {
  const { go } = useStudio();
  return (
    <Empty title="Nothing is believed yet">
      <p>
        Drop a CSV, xlsx or JSON file here, or tell a fact below, such as <Term text="age(ann, 42)" />. Then write rules
        that draw conclusions.
      </p>
      <button onClick={() => go("rules")}>Write rules</button>
    </Empty>
  );
}

/** The newest change of the branch, or else what came of the user's last try: a preview, a warning or a refusal. */
function Consequences({ attempt, onChange }) {
  const { change, branch, revision, overview } = useStudio();
  const mending = useAction();
  useEffect(mending.clear, [attempt.error]);
  if (attempt.error && revision <= attempt.error.after) {
    const { tell, retract } = attempt.error.tried;
    const mend = (repair) => onChange({ tell: [...tell, ...repair.tell], retract: [...retract, ...repair.retract] });
    return (
      <div class="consequences">
        <Refused error={attempt.error}>
          {attempt.error.type === "constraint" && overview.repairable && !mending.result && (
            <button
              disabled={mending.busy}
              onClick={() => mending.run(() => call("repairs", { tell, retract, branch }))}
            >
              Find repairs
            </button>
          )}
          {mending.result && <RepairList mends={mending.result} onApply={mend} />}
        </Refused>
        <Refused error={mending.error} />
      </div>
    );
  }
  const own = attempt.result;
  const shown = own && revision <= (own.change.revision ?? own.after) ? own.change : change;
  const preview = shown === own?.change && own?.preview;
  return (
    shown && (
      <section class="consequences pad" aria-label="Last change" aria-live="polite">
        <div class="row">
          <Badge tone={preview && "warn"}>
            {preview ? "what if" : shown.revision ? `revision ${shown.revision}` : "no change"}
          </Badge>
          <span class="clip grow">{(preview || shown.revision) && headline(shown)}</span>
          <Tally change={shown} />
          {preview && <button onClick={() => onChange(own.tried)}>Make this change</button>}
        </div>
        <Change key={shown.revision} change={shown} brief />
      </section>
    )
  );
}

export function Beliefs() {
  const { params, go, branch, revision, overview, upload } = useStudio();
  const [search, setSearch] = useState("");
  const [pattern, setPattern] = useState("");
  const [origin, setOrigin] = useState("any");
  const settled = useDebounced(search, 120);
  const attempt = useAction();
  const latest = useRef();
  latest.current = revision;
  const querying = origin === "query";
  const pick = (atom) => go("beliefs", { ...params, atom, show: params.show === "graph" ? "graph" : undefined });
  useEffect(attempt.clear, [branch]);

  function change({ tell = [], retract = [] }, preview, done) {
    const tried = { tell, retract };
    attempt.run(async () => {
      try {
        const change = await call(preview ? "what_if" : "studio_change", { ...tried, branch, limit: 40 });
        done?.();
        return { change, preview, tried, after: revision };
      } catch (error) {
        throw Object.assign(error, { tried, after: latest.current });
      }
    });
  }
  const submit = ({ facts, verb }, form) =>
    change(
      { [verb === "retract" ? "retract" : "tell"]: [facts] },
      verb === "try",
      () => verb === "try" || form.reset(),
    );

  function choose(predicate) {
    if (querying) setOrigin("any");
    go("beliefs", { ...params, predicate });
  }

  return (
    <>
      <Predicates chosen={params.predicate} onChoose={choose} />
      <section class="pane" aria-label="Table">
        <Form class="toolbar" onSubmit={({ pattern = "" }) => querying && setPattern(pattern.trim())}>
          {querying ? (
            <Line
              key="query"
              name="pattern"
              class="grow mono"
              data-key="/"
              aria-label="Query"
              placeholder="A rule body, then Enter"
              defaultValue={pattern}
            />
          ) : (
            <Search label={`Search ${params.predicate ?? "all beliefs"}`} value={search} onChange={setSearch} />
          )}
          <Choice
            label="Show"
            options={{ any: "All", told: "Told", derived: "Derived", query: "Query" }}
            value={origin}
            onChange={setOrigin}
          />
          <FileButton accept={DATA_FILES} multiple onPick={upload}>
            Load data
          </FileButton>
        </Form>
        {querying ? (
          <Bindings pattern={pattern} />
        ) : !overview.predicates.length ? (
          <NoBeliefs />
        ) : (
          <Grid
            key={params.predicate}
            predicate={params.predicate}
            search={settled}
            origin={origin}
            selected={params.atom}
            onPick={pick}
          />
        )}
        <Consequences attempt={attempt} onChange={change} />
        <Form class="toolbar foot" onSubmit={submit} aria-label="Change facts">
          <Line
            name="facts"
            class="grow mono"
            data-key="t"
            aria-label="Facts"
            placeholder="A fact, or several with full stops"
            required
          />
          <button class="primary" name="verb" value="tell" disabled={attempt.busy}>
            Tell
          </button>
          <button name="verb" value="retract" disabled={attempt.busy}>
            Retract
          </button>
          <button name="verb" value="try" disabled={attempt.busy} title="See what telling it would do">
            What if
          </button>
        </Form>
      </section>
      <Inspector atom={params.atom} onPick={pick} onChange={change} />
    </>
  );
}

import { call } from "../api.js";
import { beliefsIn, useAction, useDebounced, useOffset, useOperation, useStudio } from "../hooks.js";
import { useEffect, useState } from "../libraries.js";
import { Change, Tally, headline } from "../parts/change.jsx";
import { Badge, Choice, Empty, Form, Item, Items, Pager, Refused, Search } from "../parts/common.jsx";
import { Inspector, RepairList } from "../parts/inspector.jsx";
import { Term } from "../parts/term.jsx";
import { classes, number, printable } from "../text.js";

const PAGE = 50;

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

function Table({ predicate, search, origin, selected, onPick }) {
  const { overview, change, go } = useStudio();
  const [offset, setOffset] = useOffset(JSON.stringify([predicate, search, origin]));
  const { data, error, loading } = useOperation("studio_beliefs", { predicate, search, origin, offset, limit: PAGE });
  if (!data)
    return (
      <div class="grow">
        <Refused error={error} />
      </div>
    );
  if (!overview.predicates.length) {
    return (
      <Empty title="Nothing is believed yet">
        <p>
          Tell a fact below, such as <Term text="age(ann, 42)" />, and write rules that draw conclusions from it.
        </p>
        <button onClick={() => go("rules")}>Write rules</button>
      </Empty>
    );
  }
  if (!data.total) {
    return (
      <Empty title="No belief matches">
        <p>To see why an atom is absent, type it on the right.</p>
      </Empty>
    );
  }
  // While the next page loads, the rows may be those of another predicate.
  const width = data.beliefs[0]?.arguments.length;
  const split =
    predicate?.endsWith(`/${width}`) && width > 0 && data.beliefs.every((row) => row.arguments.length === width);
  const declared = overview.predicates.find((each) => each.signature === predicate)?.columns ?? [];
  const columns = split
    ? Array.from({ length: width }, (_, place) => declared[place] || `argument ${place + 1}`)
    : ["belief"];
  return (
    <>
      <div class={classes("scroll", loading && "loading")} key={offset}>
        <table aria-label="Beliefs">
          <thead>
            <tr>
              {columns.map((name) => (
                <th>{name}</th>
              ))}
              <th class="narrow">origin</th>
            </tr>
          </thead>
          <Items as="tbody">
            {data.beliefs.map(({ atom, arguments: values, sources }) => (
              <tr
                key={atom}
                data-item
                aria-current={atom === selected}
                class={classes(change?.added.includes(atom) && "fresh")}
                onClick={() => onPick(atom)}
              >
                {(split ? values : [atom]).map((text) => (
                  <td>
                    <Term text={text} most={240} />
                  </td>
                ))}
                <td class="narrow">
                  {sources.length ? (
                    <Badge tone="accent" title={printable(sources.join(", "))}>
                      told
                    </Badge>
                  ) : (
                    <span class="muted small">derived</span>
                  )}
                </td>
              </tr>
            ))}
          </Items>
        </table>
      </div>
      <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset} />
    </>
  );
}

function Bindings({ pattern }) {
  const [offset, setOffset] = useOffset(pattern);
  const { data, error } = useOperation("studio_query", pattern && { pattern, offset, limit: PAGE });
  if (!pattern) {
    return (
      <Empty title="Ask with a rule body">
        <p>
          For example <Term text="age(P, A), A > 17, not parent(P, _)" />. Enter runs it, and it stays live.
        </p>
      </Empty>
    );
  }
  if (!data)
    return (
      <div class="grow">
        <Refused error={error} />
      </div>
    );
  if (!data.columns.length || !data.total) return <Empty title={data.total ? "It holds" : "Nothing matches"} />;
  return (
    <>
      <div class="scroll">
        <table aria-label="Bindings">
          <thead>
            <tr>
              {data.columns.map((name) => (
                <th>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {data.rows.map((row) => (
              <tr>
                {row.map((text) => (
                  <td>
                    <Term text={text} most={240} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset} />
    </>
  );
}

/** The newest change of the branch, or else what came of the user's last try: a preview, a warning or a refusal. */
function Consequences({ attempt, onChange }) {
  const { change, branch } = useStudio();
  const mending = useAction();
  useEffect(mending.clear, [attempt.error]);
  if (attempt.error) {
    const { tell, retract } = attempt.error.tried;
    const mend = (repair) => onChange({ tell: [...tell, ...repair.tell], retract: [...retract, ...repair.retract] });
    return (
      <div class="consequences">
        <Refused error={attempt.error}>
          {attempt.error.type === "constraint" && !mending.result && (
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
  const shown = own && !(change?.revision > (own.change.revision ?? own.after)) ? own.change : change;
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
  const { params, go, branch, revision } = useStudio();
  const [search, setSearch] = useState("");
  const [pattern, setPattern] = useState("");
  const [origin, setOrigin] = useState("any");
  const settled = useDebounced(search, 120);
  const attempt = useAction();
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
        throw Object.assign(error, { tried });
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
            <input
              key="query"
              name="pattern"
              class="grow mono"
              data-key="/"
              aria-label="Query"
              placeholder="A rule body, then Enter"
              defaultValue={pattern}
              spellcheck={false}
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
        </Form>
        {querying ? (
          <Bindings pattern={pattern} />
        ) : (
          <Table predicate={params.predicate} search={settled} origin={origin} selected={params.atom} onPick={pick} />
        )}
        <Consequences attempt={attempt} onChange={change} />
        <Form class="toolbar foot" onSubmit={submit} aria-label="Change facts">
          <input
            name="facts"
            class="grow mono"
            data-key="t"
            aria-label="Facts"
            placeholder="A fact, or several with full stops"
            required
            spellcheck={false}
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

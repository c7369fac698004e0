// One atom: its proof or what it lacks, how it fell, how to make it hold, and its neighbours.
import { call } from "../api.js";
import { isSmall, useAction, useOperation, useStudio } from "../hooks.js";
import { useEffect, useState } from "../libraries.js";
import { Badge, Choice, Empty, Form, Item, Items, Refused, Remark } from "./common.jsx";
import { Legend, Network } from "./network.jsx";
import { Proof } from "./proof.jsx";
import { Term } from "./term.jsx";

const STEPS = 1000;

function Neighbours({ atom, onPick }) {
  const [depth, setDepth] = useState("2");
  const { data, error, loading } = useOperation("studio_neighbours", { atom, depth: Number(depth) });
  if (!data) return error ? <Refused error={error} /> : <p class="muted pad">Finding the neighbours…</p>;
  const nodes = data.nodes.map(({ text, kind }, place) => ({ id: `${place}`, label: text, kind }));
  const edges = data.edges.map((edge) => ({
    from: `${edge.premise}`,
    to: `${edge.conclusion}`,
    kind: edge.negative ? "negative" : "",
  }));
  return (
    <>
      <Network
        {...{ nodes, edges }}
        focus="0"
        directions={["LR", "BT"]}
        loading={loading}

        label={`The atoms around ${atom}`}
        onPick={(id) => data.nodes[id]?.atom && onPick(data.nodes[id].atom)}
      />
      <Items class="chips on-focus" aria-label="Neighbours">
        {data.nodes.slice(1).map(
          ({ atom }) =>
            atom && (
              <Item class="chip" onClick={() => onPick(atom)}>
                {atom}
              </Item>
            ),
        )}
      </Items>
      <div class="row spread pad">
        <Legend entries={{ told: "told", derived: "derived", missing: "absent", call: "call" }} />
        <Choice label="Steps each way" options={{ 1: "1", 2: "2", 4: "4 steps" }} value={depth} onChange={setDepth} />
      </div>
    </>
  );
}

export function RepairList({ mends, onApply }) {
  return (
    <>
      {mends.repairs.map((repair) => (
        <div class="repair">
          <div class="grow">
            {["retract", "tell"].flatMap((verb) =>
              repair[verb].map((atom) => (
                <div>
                  {verb} <Term text={atom} />
                </div>
              )),
            )}
          </div>
          <button onClick={() => onApply(repair)}>Apply</button>
        </div>
      ))}
      {mends.repairs.length === 0 && (
        <p class="muted">
          None was found. A repair changes only facts of a <code>#relation</code> that is declared <code>open</code>.
        </p>
      )}
      {mends.warnings.map((warning) => (
        <Remark remark={warning} />
      ))}
    </>
  );
}

function Repairs({ atom }) {
  const { branch, revision, overview } = useStudio();
  const [search, applying] = [useAction(), useAction()];
  const find = () => search.run(() => call("repairs", { atom, branch }));
  // Trying a repair can call a model, and takes long among many beliefs. Then it is for the user to start.

  const free = Object.keys(overview.models).length === 0 && isSmall(overview);
  useEffect(() => void (free && overview.repairable ? find() : search.clear()), [atom, branch, revision]);
  const apply = ({ tell, retract }) =>
    applying.run(() => call("studio_change", { tell, retract, branch, message: `repair for ${atom}` }));
  return (
    <section aria-label="Repairs">
      <h3>Repairs</h3>
      {!overview.repairable ? (
        <p class="muted">
          To have repairs suggested, declare a <code>#relation</code> that may change as <code>open</code>.
        </p>
      ) : search.result ? (
        <RepairList mends={search.result} onApply={apply} />
      ) : (
        <button disabled={search.busy} onClick={find}>
          {search.busy ? "Searching…" : "Find repairs"}
        </button>
      )}
      <Refused error={search.error ?? applying.error} />
    </section>
  );
}

function Fall({ atom, onPick }) {
  const { data, error, loading } = useOperation("why_fell", { atom, limit: STEPS });
  if (loading) return <p class="muted">Reading the history…</p>;
  return data ? <Proof explained={data} label="Why it fell" onPick={onPick} /> : <Refused error={error} />;
}

export function Inspector({ atom, onPick, onChange }) {
  const { params, go } = useStudio();
  const { data, error } = useOperation("why", atom && { atom, limit: STEPS });
  const root = data?.steps[0];
  const absent = root?.kind === "missing";
  const tabs = { ...(absent ? { proof: "Why not", fell: "Why it fell" } : { proof: "Proof" }), graph: "Graph" };
  const tab = Object.hasOwn(tabs, params.show) ? params.show : "proof";
  return (
    <aside class="pane inspector" aria-label="Explanation">
      <Form class="toolbar" onSubmit={({ atom }) => onPick(atom.trim())}>
        <input
          key={atom}
          name="atom"
          class="grow mono"
          data-key="e"
          aria-label="Atom to explain"
          placeholder="Any atom, believed or not"
          defaultValue={atom}
          spellcheck={false}
        />
        <button>Explain</button>
      </Form>
      <Refused error={error} />
      {!atom && (
        <Empty title="Why is it believed?">
          <p>
            Pick a belief to read its proof. Or type an atom that is absent, to see what it lacks and how to make it
            hold.
          </p>
        </Empty>
      )}
      {root && (
        <>
          <div class="toolbar plain">
            <Choice label="Show" options={tabs} value={tab} onChange={(show) => go("beliefs", { ...params, show })} />
            <span class="grow">
              <Badge tone={absent ? "bad" : "good"}>{absent ? "not believed" : "believed"}</Badge>
            </span>
            {root.kind === "told" && (
              <>
                <button onClick={() => onChange({ retract: [root.atom] }, true)}>What if it went?</button>
                <button class="danger" onClick={() => onChange({ retract: [root.atom] })}>
                  Retract
                </button>
              </>
            )}
            {absent && <button onClick={() => onChange({ tell: [root.atom] })}>Tell it</button>}
          </div>
          {tab === "graph" ? (
            <Neighbours atom={root.atom} onPick={onPick} />
          ) : (
            <div class="scroll pad stack" key={root.atom}>
              {absent && tab === "proof" && <Repairs atom={root.atom} />}
              {tab === "fell" ? (
                <Fall atom={root.atom} onPick={onPick} />
              ) : (
                <Proof explained={data} label={tabs.proof} onPick={onPick} />
              )}
            </div>
          )}
        </>
      )}
    </aside>
  );
}

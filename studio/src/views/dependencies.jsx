import { useOperation, useStudio } from "../hooks.js";
import { useMemo, useState } from "../libraries.js";
import { Badge, Empty, Item, Items, Refused, Search } from "../parts/common.jsx";
import { Legend, Network } from "../parts/network.jsx";
import { RuleLink, Term } from "../parts/term.jsx";
import { count, number, sourceName } from "../text.js";

const MOST_DRAWN = 80;
const MOST_LISTED = 300;

/** A rule that derives nothing is a node of its own. */
const heads = (rule) =>
  rule.derives.length
    ? rule.derives
    : [
        `${rule.text.startsWith(":-") ? ":-" : rule.text.split(/[ {]/)[0]} ${rule.source.split("/").pop()}:${rule.line}`,
      ];

function connect(rules, all, searched) {
  const derived = new Set(all.flatMap((rule) => rule.derives));
  const nodes = new Map();
  const edges = new Map();
  const kindOf = (id) =>
    id.startsWith("&") ? "call" : searched.includes(id) ? "chosen" : derived.has(id) ? "derived" : "told";
  for (const rule of rules) {
    for (const to of heads(rule)) {
      nodes.set(to, { id: to, label: to, kind: rule.derives.length ? kindOf(to) : "constraint" });
      for (const [from, kind] of Object.entries(rule.reads)) {
        nodes.set(from, { id: from, label: from, kind: kindOf(from) });
        edges.set(`${from} ${to} ${kind}`, { from, to, kind });
      }
    }
  }
  return { nodes: [...nodes.values()].sort((a, b) => a.id.localeCompare(b.id)), edges: [...edges.values()] };
}

/** All that follows from a predicate, nearest first. */
function downstream({ edges }, id) {
  const leaving = Map.groupBy(edges, (edge) => edge.from);
  const reached = new Set([id]);
  for (const each of reached) for (const { to } of leaving.get(each) ?? []) reached.add(to);
  return [...reached].slice(1);
}

/** A large graph is cut to what one predicate reads and changes. */
function around(graph, id) {
  const read = graph.edges.filter((edge) => edge.to === id).map((edge) => edge.from);
  const ids = new Set([id, ...read.slice(0, MOST_DRAWN / 2), ...downstream(graph, id)].slice(0, MOST_DRAWN));
  return {
    nodes: graph.nodes.filter((node) => ids.has(node.id)),
    edges: graph.edges.filter((edge) => ids.has(edge.from) && ids.has(edge.to)),
  };
}

function busiest({ nodes, edges }) {
  const degree = ({ id }) => edges.filter((edge) => edge.to === id).length;
  return nodes.reduce((best, node) => (degree(node) > degree(best) ? node : best)).id;
}

function RuleList({ title, rules }) {
  const distinct = [...new Map(rules.map((rule) => [`${rule.source}:${rule.line} ${rule.text}`, rule])).values()];
  return (
    distinct.length > 0 && (
      <section class="stack tight">
        <h3>{title}</h3>
        {distinct.map((rule) => (
          <div>
            <RuleLink file={rule.source} line={rule.line} />{" "}
            <div>
              <Term text={rule.text} />
            </div>
          </div>
        ))}
      </section>
    )
  );
}

function Details({ id, rules, changes }) {
  const { overview, go } = useStudio();
  const beliefs = overview.predicates.find((each) => each.signature === id)?.count;
  return (
    <aside class="pane scroll pad stack" aria-label="Predicate">
      <div class="row spread">
        <h2 class="mono clip">{id}</h2>
        {beliefs > 0 ? (
          <button onClick={() => go("beliefs", { predicate: id })}>{count(beliefs, "belief")}</button>
        ) : (
          /\/\d+$/.test(id) && <Badge>no beliefs</Badge>
        )}
      </div>
      {changes.length > 0 && (
        <section aria-label="Downstream">
          <h3>Downstream</h3>
          <Items class="chips">
            {changes.map((predicate) => (
              <Item class="chip" onClick={() => go("dependencies", { predicate })}>
                {predicate}
              </Item>
            ))}
          </Items>
        </section>
      )}
      <RuleList title="Its rules" rules={rules.filter((rule) => heads(rule).includes(id))} />
      <RuleList title="Read by" rules={rules.filter((rule) => id in rule.reads)} />
    </aside>
  );
}

export function Dependencies() {
  const { params, go } = useStudio();
  const { data, error } = useOperation("studio_dependencies", {});
  const [search, setSearch] = useState("");
  const [wanted, setSource] = useState();
  const sources = [...new Set(data?.rules.map((rule) => rule.source))];
  const own = sources.filter((name) => !name.startsWith("pack:"));
  const groups = {
    "all rules": sources,
    ...(own.length > 0 && own.length < sources.length && { "all but the packs": own }),
  };
  const source = wanted in groups || sources.includes(wanted) ? wanted : Object.keys(groups).at(-1);
  const whole = useMemo(
    () =>
      data &&
      connect(
        data.rules.filter((rule) => (groups[source] ?? [source]).includes(rule.source)),
        data.rules,
        data.searched,
      ),
    [data, source],
  );
  if (!data) return <Refused error={error} />;
  if (!data.rules.length) {
    return (
      <Empty title="There are no rules yet">
        <p>This view draws which predicates follow from which.</p>
        <button onClick={() => go("rules")}>Write rules</button>
      </Empty>
    );
  }

  const large = whole.nodes.length > MOST_DRAWN;
  const chosen = whole.nodes.find((node) => node.id === params.predicate)?.id ?? (large ? busiest(whole) : undefined);
  const choose = (predicate) => go("dependencies", { predicate });
  const listed = whole.nodes.filter((node) => node.id.toLowerCase().includes(search.toLowerCase()));
  return (
    <>
      <div class="pane side">
        <div class="toolbar">
          <Search label="Find a predicate" value={search} onChange={setSearch} />
        </div>
        <Items as="nav" class="scroll list" aria-label="Predicates">
          {listed.slice(0, MOST_LISTED).map(({ id }) => (
            <Item
              key={id}
              class="entry"
              title={id}
              current={id === chosen}
              onClick={() => choose(id === chosen ? undefined : id)}
            >
              <code class="clip">{id}</code>
            </Item>
          ))}
          {listed.length > MOST_LISTED && <p class="muted pad">and {number(listed.length - MOST_LISTED)} more</p>}
        </Items>
      </div>
      <section class="pane" aria-label="Graph">
        <div class="toolbar">
          <select aria-label="Source" value={source} onChange={(event) => setSource(event.target.value)}>
            {[...Object.keys(groups), ...sources].map((name) => (
              <option key={name} value={name}>
                {sourceName(name)}
              </option>
            ))}
          </select>
          <span class="muted clip">
            {count(whole.nodes.length, "node")}
            {large
              ? ", of which those that the chosen one reads and changes are drawn"
              : ". Arrows lead from premise to conclusion."}
          </span>
        </div>
        <Network
          {...(large ? around(whole, chosen) : whole)}
          focus={chosen}
          fade

          label="The dependencies of the predicates"
          onPick={choose}
        />
        <div class="pad">
          <Legend
            entries={{
              told: "only told",
              derived: "derived",
              chosen: "searched",
              call: "external",
              constraint: "constraint",
              negative: "not",
              aggregate: "aggregate",
            }}
          />
        </div>
      </section>
      {chosen && <Details id={chosen} rules={data.rules} changes={downstream(whole, chosen)} />}
    </>
  );
}

// The beliefs, or the bindings of a query, as a table.
import { call } from "../api.js";
import { download } from "../files.js";
import { useAction, useDebounced, useOffset, useOperation, useStudio } from "../hooks.js";
import { useEffect, useRef, useState } from "../libraries.js";
import { classes, printable } from "../text.js";
import { Badge, Empty, Items, Line, Form, Pager, Refused, Warnings } from "./common.jsx";
import { Rows, Term } from "./term.jsx";

const PAGE = 50;

function Downloads({ name, operation, args, formats = ["csv", "xlsx"] }) {
  const { branch } = useStudio();
  const saving = useAction();
  const save = (format) => saving.run(() => download(`${name}.${format}`, operation, { ...args, format, branch }));
  return (
    <>
      {formats.map((format) => (
        <button disabled={saving.busy} onClick={() => save(format)}>
          Download {format}
        </button>
      ))}
      <Refused error={saving.error} />
    </>
  );
}

function CellEditor({ atom, column, name, cell, onClose }) {
  const { branch } = useStudio();
  const saving = useAction();
  const box = useRef();
  useEffect(() => box.current.querySelector("textarea").select(), []);
  function close() {
    box.current?.closest("tr").focus();
    onClose();
  }
  const save = ({ cell }) => saving.run(() => call("studio_correct", { atom, column, cell, branch }).then(close));
  return (
    <div
      ref={box}
      onClick={(event) => event.stopPropagation()}
      onKeyDown={(event) => event.key === "Escape" && close()}
    >
      <Form onSubmit={save}>
        <Line name="cell" class="cell mono" aria-label={`New ${name}`} defaultValue={cell} readOnly={saving.busy} />
      </Form>
      <Refused error={saving.error} />
    </div>
  );
}

function Row({ belief: { atom, arguments: values, sources, cells }, columns, selected, onPick, editing, onEdit }) {
  const { change } = useStudio();
  const correctable = columns && sources.length > 0;
  const cell = (text, column) =>
    editing === column ? (
      <td>
        <CellEditor {...{ atom, column }} name={columns[column]} cell={cells[column]} onClose={() => onEdit()} />
      </td>
    ) : (
      <td onDblClick={() => correctable && onEdit({ atom, column })}>
        <Term text={text} most={240} />
        {correctable && (
          <button
            class="link correct"
            aria-label={`Correct ${columns[column]}`}
            tabIndex={selected ? 0 : -1}
            onClick={() => onEdit({ atom, column })}
          />
        )}
      </td>
    );
  return (
    <tr data-item aria-current={selected} class={classes(change?.added.includes(atom) && "fresh")} onClick={onPick}>
      {(columns ? values : [atom]).map(cell)}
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
  );
}

function Heading({ name, column, order, onOrder, filter, onFilter }) {
  const sorted = order?.column === column && (order.descending ? "descending" : "ascending");
  const next = sorted === "descending" ? undefined : { column, descending: Boolean(sorted) };
  return (
    <th aria-sort={sorted || undefined}>
      <button class="sort" onClick={() => onOrder(next)} aria-label={`Sort by ${name}`}>
        {name} {{ ascending: "↑", descending: "↓" }[sorted]}
      </button>
      <input
        class="filter"
        aria-label={`Filter ${name}`}
        placeholder="filter"
        title="Words, or a comparison such as > 100 or = Ayr"
        value={filter}
        onInput={(event) => onFilter(event.target.value)}
      />
    </th>
  );
}

/** Give it the predicate as its `key`, so that order and filters stay with their columns. */
export function Grid({ predicate, search, origin, selected, onPick }) {
  const { overview } = useStudio();
  const declared = overview.predicates.find((each) => each.signature === predicate)?.columns ?? [];
  const width = Math.min(Number(predicate?.split("/").pop()) || 0, 1000);
  const columns = width > 0 && Array.from({ length: width }, (_, place) => declared[place] || `argument ${place + 1}`);
  const [typed, setTyped] = useState(() => Array(width).fill(""));
  const [order, setOrder] = useState();
  const [editing, setEditing] = useState();
  const args = { predicate, search, origin, filters: useDebounced(typed, 200), order };
  const [offset, setOffset] = useOffset(JSON.stringify(args));
  const { data, error, loading } = useOperation("studio_beliefs", { ...args, offset, limit: PAGE });
  return (
    <>
      <div class={classes("scroll", loading && "loading")} key={offset}>
        <table aria-label="Beliefs" class="grid">
          <thead>
            <tr>
              {columns ? (
                columns.map((name, column) => (
                  <Heading
                    {...{ name, column, order }}
                    onOrder={setOrder}
                    filter={typed[column]}
                    onFilter={(text) => setTyped(typed.with(column, text))}
                  />
                ))
              ) : (
                <th>belief</th>
              )}
              <th class="narrow">origin</th>
            </tr>
          </thead>
          <Items as="tbody">
            {data?.beliefs.map((belief) => (
              <Row
                key={belief.atom}
                {...{ belief, columns }}
                selected={belief.atom === selected}
                onPick={() => onPick(belief.atom)}
                editing={editing?.atom === belief.atom && editing.column}
                onEdit={setEditing}
              />
            ))}
          </Items>
        </table>
        <Refused error={error} />
        {data?.total === 0 && (
          <Empty title="No belief matches">
            <p>To see why an atom is absent, type it on the right.</p>
          </Empty>
        )}
      </div>
      {data?.total > 0 && (
        <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset}>
          <Downloads
            name={predicate?.split("/")[0] ?? "beliefs"}
            operation="studio_export"
            args={args}
            formats={predicate ? undefined : ["xlsx"]}
          />
        </Pager>
      )}
    </>
  );
}

export function Bindings({ pattern }) {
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
  if (!data.columns.length || !data.total) {
    return (
      <Empty title={data.total ? "It holds" : "Nothing matches"}>
        <Warnings warnings={data.warnings} />
      </Empty>
    );
  }
  return (
    <>
      <div class="scroll">
        <Rows label="Bindings" columns={data.columns} rows={data.rows} />
      </div>
      <Pager offset={offset} size={PAGE} total={data.total} onChange={setOffset}>
        <Downloads name="result" operation="studio_export_query" args={{ pattern }} />
      </Pager>
    </>
  );
}

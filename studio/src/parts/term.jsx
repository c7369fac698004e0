import { isSmall, useStudio } from "../hooks.js";
import { classes, printable, shorten } from "../text.js";
import { Item } from "./common.jsx";
import { tokenAt } from "./language.js";

/** An atom, a term or a rule, coloured as in the editor. */
export function Term({ text, most = 2000 }) {
  const shown = printable(shorten(text, most));
  const parts = [];
  for (let position = 0; position < shown.length;) {
    const [kind, token] = tokenAt(shown, position);
    parts.push(kind ? <span class={`t-${kind}`}>{token}</span> : token);
    position += token.length;
  }
  return <code class="term">{parts}</code>;
}

/** A table of terms. */
export const Rows = ({ label, columns, rows, ...rest }) => (
  <table aria-label={label} {...rest}>
    <thead>
      <tr>
        {columns.map((name) => (
          <th>{name}</th>
        ))}
      </tr>
    </thead>
    <tbody>
      {rows.map((row) => (
        <tr>
          {row.map((text) => (
            <td>
              <Term text={text ?? ""} most={240} />
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);

/** An atom that leads to its explanation. It belongs in `Items`. */
export function Chip({ atom, tone }) {
  const { go, params, overview } = useStudio();
  return (
    <Item
      class={classes("chip", tone)}
      onClick={() =>
        go("beliefs", {
          predicate: params.predicate,
          atom,
          show: tone === "fell" && isSmall(overview) ? "fell" : undefined,
        })
      }
    >
      {printable(shorten(atom, 90))}
    </Item>
  );
}

export function RuleLink({ file, line }) {
  const { go } = useStudio();
  function open(event) {
    event.stopPropagation();
    go("rules", { source: file, line });
  }
  return (
    <button type="button" class="link" onClick={open} title={`${file}, line ${line}`}>
      {file.split("/").pop()}:{line}
    </button>
  );
}

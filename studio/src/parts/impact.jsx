import { count, number } from "../text.js";
import { Warnings } from "./common.jsx";
import { Rows } from "./term.jsx";

const grouped = (figure) => figure.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));

function Histogram({ column, bars }) {
  const most = Math.max(...bars.map((bar) => bar.rows));
  return (
    <figure class="histogram">
      <svg
        viewBox={`0 0 ${bars.length} 1`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`Differences in ${column}`}
      >
        {bars.map(({ low, high, rows, gain }, place) => {
          const height = rows && Math.max(rows / most, 0.03);
          return (
            <rect class={gain ? "came" : "fell"} x={place + 0.06} width={0.88} y={1 - height} height={height}>
              <title>{`${low} to ${high}: ${count(rows, "row")}`}</title>
            </rect>
          );
        })}
      </svg>
      <figcaption class="row spread muted small">
        <span>{grouped(bars[0].low)}</span>
        <span>rows by difference</span>
        <span>{grouped(bars.at(-1).high)}</span>
      </figcaption>
    </figure>
  );
}

function Relation({ relation, counts, sums, columns, rows, open }) {
  const total = counts.changed + counts.added + counts.removed;
  const kinds = Object.entries(counts).filter(([, n]) => n);
  return (
    <details class="impact" open={open}>
      <summary>
        <code>{relation}</code> <span class="muted">{kinds.map(([kind, n]) => `${number(n)} ${kind}`).join(", ")}</span>
      </summary>
      {sums.map((sum) => (
        <>
          <p>
            Their <code>{sum.column}</code>: {grouped(sum.old)} → {grouped(sum.new)}{" "}
            <strong>
              ({/^(-|0$)/.test(sum.difference) || "+"}
              {grouped(sum.difference)})
            </strong>
          </p>
          {total > 1 && <Histogram {...sum} />}
        </>
      ))}
      <div class="wide">
        <Rows class="boxed" label={relation} columns={columns} rows={rows} />
      </div>
      {total > rows.length && <p class="muted">and {number(total - rows.length)} more</p>}
    </details>
  );
}

/** What a change would do, for each relation. */
export const Impact = ({ effect: { relations, total, warnings } }) => (
  <div class="stack tight">
    <Warnings warnings={warnings} />
    {relations.map((each, place) => (
      <Relation key={each.relation} {...each} open={place === 0 || each.counts.changed > 0} />
    ))}
    {total > relations.length && <p class="muted">and {count(total - relations.length, "more relation")}</p>}
    {total === 0 && <p class="muted">No belief would differ.</p>}
  </div>
);

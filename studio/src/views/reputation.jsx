import { useOperation } from "../hooks.js";
import { useState } from "../libraries.js";
import { Badge, Refused } from "../parts/common.jsx";
import { count, percent } from "../text.js";

const TICKS = [0, 0.25, 0.5, 0.75, 1];
const decimals = (value) => value?.toFixed(2) ?? "–";

function Skill({ skill, interval: [low, high] }) {
  const x = (value) => 6 + value * 228;
  const label = `${decimals(skill)}, between ${decimals(low)} and ${decimals(high)}`;
  return (
    <svg class="plot" width="240" height="20" role="img" aria-label={label}>
      <title>{label}</title>
      <path class="grid" d={`M${x(0)} 10H${x(1)}M${x(0)} 5v10M${x(0.5)} 2v16M${x(1)} 5v10`} />
      <path class="range" d={`M${x(low)} 10H${x(high)}`} />
      <circle cx={x(skill)} cy="10" r="4.5" />
    </svg>
  );
}

function Calibration({ bins }) {
  const [x, y] = [(value) => 60 + value * 280, (value) => 296 - value * 280];
  const most = Math.max(...bins.map((bin) => bin.count));
  const says = (bin) =>
    `${count(bin.count, "forecast")} at ${percent(bin.forecast)}, of which ${percent(bin.observed)} came true`;
  return (
    <div class="row top">
      <svg class="plot" width="364" height="340" role="img" aria-label="Calibration plot">
        {TICKS.map((tick) => (
          <>
            <path class="grid" d={`M${x(tick)} ${y(0)}V${y(1)}M${x(0)} ${y(tick)}H${x(1)}`} />
            <text x={x(tick)} y={y(0) + 18} text-anchor="middle">
              {percent(tick)}
            </text>
            <text x={x(0) - 8} y={y(tick) + 4} text-anchor="end">
              {percent(tick)}
            </text>
          </>
        ))}
        <text x={x(0.5)} y="334" text-anchor="middle">
          stated probability
        </text>
        <text transform={`translate(12 ${y(0.5)}) rotate(-90)`} text-anchor="middle">
          came true
        </text>
        <path class="ideal" d={`M${x(0)} ${y(0)}L${x(1)} ${y(1)}`} />
        {bins.map((bin) => (
          <circle cx={x(bin.forecast)} cy={y(bin.observed)} r={3 + 6 * Math.sqrt(bin.count / most)}>
            <title>{says(bin)}</title>
          </circle>
        ))}
      </svg>
      <div class="stack tight grow">
        <p class="muted">
          {bins.length
            ? "A seat that knows what it knows lies on the diagonal. Below it, the seat is too sure."
            : "Grade some forecasts, and they appear here."}
        </p>
        {bins.map((bin) => (
          <p class="small">{says(bin)}</p>
        ))}
      </div>
    </div>
  );
}

export function Reputation() {
  const { data, error } = useOperation("council_reputation", {});
  const [seat, setSeat] = useState("");
  if (!data) return <Refused error={error} />;
  return (
    <>
      <header>
        <h1>Reputation and calibration</h1>
        <p class="muted">A seat's weight in the next vote is its skill, lowered for a poor Brier score.</p>
      </header>
      <table class="boxed" aria-label="Reputation">
        <thead>
          <tr>
            <th>seat</th>
            <th>skill from 0 to 1, with its 95% interval</th>
            {["weight", "graded", "accuracy", "Brier"].map((name) => (
              <th class="figure">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {data.reputation.map((each) => (
            <tr key={each.seat}>
              <td>
                <strong>{each.seat}</strong> {each.proven && <Badge tone="good">proven</Badge>}
              </td>
              <td>
                <Skill {...each} />
              </td>
              {[decimals(each.reputation), each.graded, percent(each.accuracy), decimals(each.brier)].map((value) => (
                <td class="figure">{value}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <section>
        <div class="row">
          <h3>Calibration of</h3>
          <select aria-label="Seat" value={seat} onChange={(event) => setSeat(event.target.value)}>
            <option value="">all seats</option>
            {data.reputation.map((each) => (
              <option key={each.seat}>{each.seat}</option>
            ))}
          </select>
        </div>
        <Calibration bins={data.calibration_by_seat[seat] ?? data.calibration} />
      </section>
    </>
  );
}

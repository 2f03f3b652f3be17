import { scaleLinear } from "d3-scale";
import { ticksOf } from "../axis";
import { number } from "../format";
import type { Trace as Means } from "../payload";
import { Rules } from "./Columns";
import { Dot, Drawing, Key, Line, MODELS, type Place } from "./Plot";

/** Both models' mean prediction and the mean outcome, from one place to the next. */
export function Trace({ of, rows }: { of: Means; rows: string }) {
  const { places, along, ordered } = of;
  const lines = (["outcome", ...MODELS] as const).filter((name) => of[name].length);
  const values = lines.flatMap((name) => of[name]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const axis = scaleLinear(least < most ? [least, most] : [least - 1, most + 1], [4, 96]);
  const ticks = ticksOf(axis, 3);
  const placed = (value: number, i: number): Place => [
    (100 * (i + 0.5)) / places.length,
    axis(value),
  ];
  const words = places.map(
    (place, i) =>
      `${place}: ${lines.map((name) => `${name} ${number(of[name][i] ?? null)}`).join(", ")}`,
  );
  const labelWidth = Math.max(4, ...ticks.map(({ label }) => label.length));
  return (
    <>
      <small>
        Means here along <bdi>{along}</bdi>, on {rows}
      </small>
      <div class="mdn-curves mdn-trace" style={{ paddingLeft: `${labelWidth}ch` }}>
        <div class="mdn-plot">
          <Rules ticks={ticks} />
          <Drawing label={`Means along ${along}. ${words.join("; ")}`}>
            {ordered &&
              lines.map((name) => (
                <g key={name} class={`mdn-${name}`}>
                  <Line kind="mdn-curve" through={of[name].map(placed)} />
                </g>
              ))}
            {words.map((text, i) => (
              <rect
                key={text}
                x={(100 * i) / places.length}
                width={100 / places.length}
                height={100}
              >
                <title>{text}</title>
              </rect>
            ))}
          </Drawing>
          {(!ordered || places.length < 2) &&
            lines.map((name) =>
              of[name].map((value, i) => <Dot key={name + i} model={name} at={placed(value, i)} />),
            )}
        </div>
        <div class={ordered ? "mdn-ends" : "mdn-ends mdn-places"} aria-hidden="true">
          {[...new Set(ordered ? [places[0], places.at(-1)] : places)].map((place) => (
            <small key={place}>{place}</small>
          ))}
        </div>
      </div>
      <p class="mdn-keys">
        {lines.map((name) => (
          <Key key={name} model={name} />
        ))}
      </p>
    </>
  );
}

import { showFeature } from "../changes";
import { isThreshold, isUpperBound, replaced, typed, WORDS } from "../conditions";
import type { Editor } from "../editor";
import { readThreshold } from "../entries";
import { count } from "../format";
import type { Profile, TypedCondition } from "../payload";
import { theRows } from "../rows";
import { describeBar } from "./Columns";
import { Field } from "./Field";
import { Levels } from "./Levels";
import { CloseButton } from "./parts";
import { placeOf, Thresholds } from "./Thresholds";

const MOST_SHOWN = 12; // Values, as in a region's description.

interface Props {
  editor: Editor;
  profile: Profile;
}

export function FeatureCard({ editor, profile }: Props) {
  const { feature, stops, ordered } = profile;
  const own = editor.rule
    .filter((condition) => condition.feature === feature)
    .sort((a, b) => Number(isUpperBound(a)) - Number(isUpperBound(b)));
  const missing = profile.bars.at(-1);
  // Either kind of bound fills its side of a range.
  const has = (operator: string) =>
    own.some((c) => c.operator.startsWith(operator.replace("=", "")));
  const offered = [
    ...(ordered && stops.length ? [">", "<="] : []),
    ...(missing?.rows && !own.length ? ["is_missing", "is_present"] : []),
  ].filter((operator) => !has(operator) && !has("is_missing"));

  function add(operator: string) {
    // A range's second end starts halfway between its first and the far end of the scale.
    const other = own.find(isThreshold);
    const far = operator === ">" ? 0 : stops.length;
    const middle = other ? (placeOf(other, profile) ?? far) + far : stops.length;
    const stop = stops[Math.max(0, Math.floor((middle - 1) / 2))];
    const values = operator.startsWith("is_") || stop === undefined ? [] : [stop];
    editor.whatIf([...editor.rule, typed(feature, operator, values)]);
  }

  return (
    <fieldset class="mdn-card" aria-label={feature} tabIndex={-1}>
      <p class="mdn-card-title">
        <span>
          <b>{feature}</b> <small>on {theRows(profile.among)}</small>
        </span>
        {!own.length && (
          <CloseButton
            label={`Close ${feature}`}
            onClose={() => editor.sync.submit(showFeature(feature, false))}
          />
        )}
      </p>
      {ordered ? (
        <Thresholds editor={editor} profile={profile} conditions={own.filter(isThreshold)} />
      ) : (
        <Levels editor={editor} profile={profile} />
      )}
      {ordered && !!missing?.rows && (
        <p class="mdn-quiet">{describeBar({ ...missing, label: "Missing" }, editor.metric)}</p>
      )}
      <div class="mdn-terms">
        {own.map((condition, index) => (
          <Chip key={index} editor={editor} profile={profile} condition={condition} />
        ))}
        {offered.map((operator) => (
          <button
            key={operator}
            type="button"
            aria-label={`Add ${feature} ${WORDS[operator]}`}
            onClick={() => add(operator)}
          >
            Add {WORDS[operator]}
          </button>
        ))}
      </div>
    </fieldset>
  );
}

function Chip({ editor, profile, condition }: Props & { condition: TypedCondition }) {
  const { feature, operator, values } = condition;
  const name = `${feature} ${WORDS[operator]}`;
  const shown = values.slice(0, MOST_SHOWN);
  const others = values.length - shown.length;
  const put = (next: TypedCondition | null) =>
    editor.whatIf(replaced(editor.rule, [condition], next));
  return (
    <span class="mdn-chip">
      <span class="mdn-operator">{WORDS[operator]}</span>
      {profile.ordered && !others ? (
        // A category without an order has its levels to tick instead.
        values.map((value, index) => (
          <Field
            key={index}
            hideLabel
            label={`${name} value${values.length > 1 ? ` ${index + 1}` : ""}`}
            value={value}
            read={(text) => readThreshold(text, profile.kind)}
            onCommit={(text) =>
              put(
                typed(
                  feature,
                  operator,
                  values.map((v, i) => (i === index ? text : v)),
                ),
              )
            }
          />
        ))
      ) : (
        <span>
          {shown.map((value, index) => (
            <>
              {index > 0 && ", "}
              <bdi>{value.trim() ? value : JSON.stringify(value)}</bdi>
            </>
          ))}
          {!!others && ` and ${count(others)} more`}
        </span>
      )}
      <CloseButton label={`Drop ${name}`} onClose={() => put(null)} />
    </span>
  );
}

import { useState } from "preact/hooks";
import { useUniqueId } from "../ids";
import { useAnswer } from "../kernel";
import type { Model } from "../model";
import type { Details, Overview, Term, WhatIfRequest } from "../payload";
import { Columns } from "./Columns";
import { FeatureCard } from "./FeatureCard";
import { Notice } from "./parts";

interface Props {
  model: Model;
  overview: Overview;
  sliceKey: string;
  whatIf(request: WhatIfRequest): void;
}

/** Delta along each of the selection's features, where its conditions can be changed. */
export function Features({ model, overview, sliceKey, whatIf }: Props) {
  const [extra, setExtra] = useState<string | null>(null);
  const request = { kind: "details", key: sliceKey, extra_feature: extra } as const;
  const { answer, stale, problem } = useAnswer<Details>(model, request);
  const id = useUniqueId();

  function choose(input: HTMLInputElement) {
    if (input.value) setExtra(input.value);
    input.value = "";
  }

  return (
    <>
      <div class="mdn-title mdn-subtitle">
        <p>
          <b>What if</b>{" "}
          <span class="mdn-quiet">Drag a threshold, or add or drop a condition.</span>
        </p>
        <input
          type="text"
          list={id}
          aria-label="Add a feature"
          placeholder="Add a feature…"
          onChange={(event) => choose(event.currentTarget)}
        />
        <datalist id={id}>
          {overview.features.map((name) => (
            <option key={name} value={name} />
          ))}
        </datalist>
      </div>
      {problem && <Notice alert>{problem}</Notice>}
      {!answer && !problem && <p class="mdn-empty">Asking the kernel…</p>}
      {answer && (
        <div class="mdn-cards" aria-busy={stale}>
          {answer.profiles.map((profile) => (
            <FeatureCard
              key={profile.feature}
              profile={profile}
              terms={answer.terms}
              edit={(index: number | null, term: Term | null) =>
                whatIf({ kind: "what_if", key: answer.key, index, term })
              }
              close={() => setExtra(null)}
            />
          ))}
          {answer.over_time.length > 0 && (
            <div class="mdn-card">
              <p class="mdn-card-title">
                <b>Over time</b>
                {answer.over_time.every((bar) => bar.delta.low === null) && (
                  <small>too few time blocks for intervals</small>
                )}
              </p>
              <Columns
                name="time"
                bars={answer.over_time}
                widths={answer.over_time.map(() => 1)}
                ends={[answer.over_time[0]?.label, answer.over_time.at(-1)?.label]}
              />
            </div>
          )}
        </div>
      )}
    </>
  );
}

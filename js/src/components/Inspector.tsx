import { useEffect, useRef } from "preact/hooks";
import { count, counted, probability } from "../format";
import { checkOn } from "../gate";
import { useChannel } from "../kernel";
import type { Model } from "../model";
import type { Region, Selection, WhatIfRequest } from "../payload";
import { nodesOf, type TreeNode } from "../tree";
import { Features } from "./Features";
import { Lines, Notice, Pill } from "./parts";
import { type Browsing, regionTone } from "./RegionList";
import { Tree } from "./Tree";
import { WorstRows } from "./WorstRows";

function Standing({ region, node }: { region: Region; node: TreeNode }) {
  if (node.slice !== region.slice || region.origin === "exploratory") {
    return <Pill tone="caution">Exploratory · no q-value</Pill>;
  }
  if (region.origin === "check") return <Pill tone="neutral">Saved check</Pill>;
  const tone = regionTone(region);
  const word = { worse: "Worse", better: "Better", caution: "", neutral: "Not confirmed" }[tone];
  return (
    <Pill tone={tone}>
      {word} · {region.origin === "segment" ? "Holm p" : "q"} {probability(region.q_value)}
    </Pill>
  );
}

/** The selected region: its tree, and whatever the kernel can add from the rows. */
export function Inspector({ model, ...props }: Browsing & { model: Model }) {
  const { overview, select } = props;
  const selection = props.selection ?? { region: overview.root, key: overview.root.slice.key };
  const { region, key } = selection;
  const nodes = nodesOf(region, overview.root.slice);
  const node = nodes.find(({ slice }) => slice.key === key) ?? (nodes[0] as TreeNode);
  const own = node.slice === region.slice;
  const { broken, fixed } = node.slice.figures;

  const answered = useRef<string | null>(null);
  const beforeWhatIf = useRef<Selection | null>(null);
  const { channel, problem, clearProblem } = useChannel<Region>(model, (found) => {
    if (region.uid !== answered.current) beforeWhatIf.current = selection;
    answered.current = found.uid;
    select({ region: found, key: found.slice.key });
  });
  useEffect(() => {
    if (region.uid === answered.current && own) return;
    channel.cancel(); // The user has moved on, so an answer on its way must not pull them back.
    clearProblem();
  }, [region.uid, key]);
  const back = region.uid === answered.current && beforeWhatIf.current;

  return (
    <div class="mdn-inspector">
      <div class="mdn-title">
        <p>
          <b class="mdn-clamp" title={node.slice.description}>
            {node.slice.description}
          </b>{" "}
          <Standing region={region} node={node} />
        </p>
        {back && (
          <button type="button" onClick={() => select(back)}>
            Undo what-if
          </button>
        )}
        <button
          type="button"
          onClick={() =>
            props.toggleCheck((own && region.as_check) || node.slice, own ? region.name : null)
          }
        >
          {checkOn(node.slice, props.checks) ? "Remove check" : "Make a check"}
        </button>
      </div>
      <Lines
        of={
          own
            ? region.facts
            : broken === null
              ? []
              : [`${counted(broken, "row")} broken, ${count(fixed ?? 0)} fixed.`]
        }
      />
      <Tree
        key={region.uid}
        nodes={nodes}
        rows={overview.rows}
        selected={node}
        loss={overview.loss}
        onSelect={({ slice }) => select({ region, key: slice.key })}
      />
      {overview.live ? (
        <>
          {problem && <Notice alert>{problem}</Notice>}
          <Features
            model={model}
            overview={overview}
            sliceKey={key}
            whatIf={(request: WhatIfRequest) => channel.ask(request)}
          />
          <WorstRows model={model} sliceKey={key} rows={overview.rows} />
        </>
      ) : (
        <p class="mdn-empty">
          This view holds no rows. For delta along each feature, what-ifs and the worst rows, run
          the comparison in a notebook and call <code>report.explore()</code>.
        </p>
      )}
    </div>
  );
}

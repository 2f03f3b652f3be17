import { useRef } from "preact/hooks";
import { checkWhatIf, editsSuite } from "../changes";
import { focusInvalid } from "../focus";
import { count, counted, probability } from "../format";
import type { Edit, Region } from "../payload";
import { nodesOf, ruleOf, sliceOf, type TreeNode } from "../tree";
import { Features } from "./Features";
import { Lines, Mark, Pill } from "./parts";
import { type Browsing, regionTone } from "./RegionList";
import { Refusals } from "./SyncNotices";
import { Tree } from "./Tree";
import { WorstRows } from "./WorstRows";

const editsSelection = (edit: Edit) => !editsSuite(edit);

function Evidence({ region, own }: { region: Region; own: boolean }) {
  if (!own || region.origin === "exploratory") {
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

function factsOf(region: Region, { slice }: TreeNode, rows: string): string[] {
  const { broken, fixed } = slice.figures;
  const own = slice === sliceOf(region);
  const changes =
    broken === null ? [] : [`${counted(broken, "row")} broken, ${count(fixed ?? 0)} fixed.`];
  const [first, ...rest] = own ? region.facts : changes;
  if (!first) return [];
  const where = (own && region.rows) || `the ${rows}`;
  return [`On ${where}: ${first.charAt(0).toLowerCase()}${first.slice(1)}`, ...rest];
}

/** The selected region: its tree, and whatever the kernel can add from the rows. */
export function Inspector({ editor, overview, findings: { root } }: Browsing) {
  const { sync } = editor;
  const { region, key, details } = sync.shown.inspected;
  const nodes = nodesOf(region, root, overview.rows);
  const node = nodes.find(({ slice }) => slice.key === key) ?? (nodes[0] as TreeNode);
  const own = node.slice === sliceOf(region);
  const unmeasured = editor.pendingSelection === "what_if";
  const queued = unmeasured && sync.pending.at(-1)?.kind === "check_what_if";
  const checked = !unmeasured && editor.checkOn(node.slice);
  const whatIf = useRef<HTMLDivElement>(null);

  function toggleCheck() {
    if (queued) return;
    // After a refused entry, the rule in force is not the one that the user meant.
    if (!checked && focusInvalid(whatIf.current)) return;
    if (!checked && sync.refusals.some(({ edit }) => edit.kind === "what_if"))
      return whatIf.current?.querySelector<HTMLElement>("[role=alert] button")?.focus();
    if (editor.pendingSelection === "what_if") sync.submit(checkWhatIf(editor.rule));
    else editor.toggleCheck(node.slice, own ? region.name : null);
  }

  return (
    <div class="mdn-inspector" tabIndex={-1}>
      {unmeasured && <Mark>These figures are from before your what-if</Mark>}
      <div class="mdn-title mdn-inspected">
        <p aria-busy={unmeasured}>
          <b>{ruleOf(node.slice, root, overview.rows)}</b> <Evidence region={region} own={own} />
        </p>
        <button type="button" aria-disabled={queued} onClick={toggleCheck}>
          {checked ? "Remove check" : queued ? "Check is waiting" : "Make a check"}
        </button>
      </div>
      <div aria-busy={unmeasured}>
        <Lines of={factsOf(region, node, overview.rows)} />
        <Tree
          key={region.uid}
          nodes={nodes}
          rows={overview.rows}
          selected={node}
          loss={overview.loss}
          onSelect={({ slice }) => editor.select(region, slice.key)}
        />
      </div>
      <div ref={whatIf}>
        <Refusals sync={sync} about={editsSelection} />
        {details && <Features editor={editor} overview={overview} details={details} />}
      </div>
      {details ? (
        <WorstRows model={sync.model} sliceKey={key} />
      ) : (
        <p class="mdn-empty">
          This view holds no rows. For delta along each feature, what-ifs and the worst rows, run
          the comparison in a notebook and call <code>report.explore()</code>.
        </p>
      )}
    </div>
  );
}

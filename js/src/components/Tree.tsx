import { useRef, useState } from "preact/hooks";
import { axisFor } from "../axis";
import { capitalised } from "../format";
import type { Metric } from "../payload";
import { theRows } from "../rows";
import type { TreeNode } from "../tree";
import { FromTo, IntervalBar, Size, Ticks } from "./parts";

interface Props {
  nodes: TreeNode[];
  selected: TreeNode;
  metric: Metric;
  rows: string;
  onSelect(node: TreeNode): void;
}

export function Tree({ nodes, selected, metric, rows, onSelect }: Props) {
  const [closed, setClosed] = useState<number[]>([]);
  const list = useRef<HTMLDivElement>(null);
  const shown = nodes.filter((node) => closed.every((depth) => node.depth <= depth));
  const tabStop = shown.includes(selected) ? selected : shown.at(-1);
  const all = nodes.flatMap(({ slice, shutOut }) => [slice.figures, shutOut ?? []].flat());
  const axis = axisFor(all.map((figures) => figures.change));
  const isOpen = (node: TreeNode) => node.hasChildren && !closed.includes(node.depth);
  const toggle = ({ depth }: TreeNode) =>
    setClosed(closed.includes(depth) ? closed.filter((d) => d !== depth) : [...closed, depth]);

  function moveTo(index: number) {
    const node = shown[index];
    if (!node) return;
    onSelect(node);
    (list.current?.children[index] as HTMLElement | undefined)?.focus();
  }

  function onKey(event: KeyboardEvent, node: TreeNode, index: number) {
    const action = {
      ArrowDown: () => moveTo(index + 1),
      ArrowUp: () => moveTo(index - 1),
      ArrowRight: () => (isOpen(node) ? moveTo(index + 1) : node.hasChildren && toggle(node)),
      ArrowLeft: () => (isOpen(node) ? toggle(node) : moveTo(node.depth - 1)),
      Home: () => moveTo(0),
      End: () => moveTo(shown.length - 1),
      Enter: () => onSelect(node),
      " ": () => onSelect(node),
    }[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    <div class="mdn-tree">
      <div class="mdn-row mdn-heading" aria-hidden="true">
        <span>Condition, on {theRows(rows)}</span>
        <span class="mdn-figures">
          <span>{capitalised(metric.rows)}</span>
          <span>{capitalised(metric.label)}</span>
          <Ticks axis={axis} about={2} />
          <span class="mdn-shut-out mdn-shut-out-title">
            {capitalised(metric.rows)} it shuts out
          </span>
        </span>
      </div>
      <div role="tree" aria-label="Condition tree" ref={list}>
        {shown.map((node, index) => (
          <div
            key={`${node.depth} ${node.slice.key}`}
            role="treeitem"
            class="mdn-row"
            aria-level={node.depth + 1}
            aria-selected={node === selected}
            aria-expanded={node.hasChildren ? isOpen(node) : undefined}
            tabIndex={node === tabStop ? 0 : -1}
            onClick={({ target }) =>
              ((target as Element).matches(".mdn-twist") ? toggle : onSelect)(node)
            }
            onKeyDown={(event) => onKey(event, node, index)}
          >
            <span class="mdn-label" style={{ paddingLeft: `${node.depth * 12}px` }}>
              <span class={node.hasChildren ? "mdn-twist" : "mdn-twig"} aria-hidden="true" />
              <span title={node.slice.description}>
                {node.tag && <span class="mdn-tag">{node.tag}</span>}
                <span class="mdn-whole">{node.label}</span>
              </span>
            </span>
            <span class="mdn-figures">
              <Size of={node.slice.figures} />
              <FromTo of={node.slice.figures.change} />
              <IntervalBar
                of={node.slice.figures.change}
                axis={axis}
                tone={node.slice.figures.change.tone}
              />
              <span class="mdn-shut-out">
                {node.shutOut && (
                  <>
                    <span class="mdn-hidden">shuts out</span>
                    <Size of={node.shutOut} />
                    <FromTo of={node.shutOut.change} />
                  </>
                )}
              </span>
            </span>
          </div>
        ))}
      </div>
    </div>
  );
}

import type { Branch, Figures, Findings, Region, Slice } from "./payload";

export interface TreeNode {
  slice: Slice;
  label: string;
  tag: string | null;
  depth: number;
  shutOut: Figures | null;
  hasChildren: boolean;
}

/** The region itself, which ends its tree. */
export const sliceOf = (region: Region) => (region.branches.at(-1) as Branch).kept;

/** All the rows that a region's tree divides. */
export const rootOf = (region: Region, { root, sampled_root }: Findings) =>
  (sliceOf(region).sampled && sampled_root) || root;

/** A slice in words. "All rows" would be taken for the whole table, so `rows` says which. */
export const ruleOf = (slice: Slice, root: Slice, rows: string) =>
  slice.key === root.key ? `all ${rows}` : slice.description;

/** All rows, one node for each condition, then the region's hot spots and alternatives. */
export function nodesOf(
  region: Region,
  root: Slice,
  rows: string,
  dividesRoot: boolean,
): TreeNode[] {
  const top: Branch[] =
    sliceOf(region).key === root.key || !dividesRoot ? [] : [{ kept: root, shut_out: null }];
  const branches = [...top, ...region.branches];
  const leaf = (slice: Slice, tag: string): TreeNode => {
    const depth = branches.length;
    return { slice, label: slice.label, tag, depth, shutOut: null, hasChildren: false };
  };
  const leaves = [
    ...region.hot_spots.map((spot) => leaf(spot, "hot spot")),
    ...region.alternatives.map((other) => leaf(other, "alternative")),
  ];
  const path = branches.map(({ kept, shut_out }, depth): TreeNode => {
    const label = kept.key === root.key ? `all ${rows}` : kept.label;
    const hasChildren = depth + 1 < branches.length || leaves.length > 0;
    return { slice: kept, label, tag: null, depth, shutOut: shut_out, hasChildren };
  });
  return [...path, ...leaves];
}

import type { Figures, Region, Slice } from "./payload";

export interface TreeNode {
  slice: Slice;
  label: string;
  tag: string | null;
  depth: number;
  shutOut: Figures | null;
  hasChildren: boolean;
}

/** All rows, one node for each condition, then the region's hot spots and alternatives. */
export function nodesOf(region: Region, root: Slice): TreeNode[] {
  const depth = region.levels.length + 1;
  const leaf = (slice: Slice, label: string, tag: string): TreeNode => {
    return { slice, label, tag, depth, shutOut: null, hasChildren: false };
  };
  const leaves = [
    ...region.hot_spots.map((spot) => leaf(spot, spot.label, "hot spot")),
    ...region.alternatives.map((other) => leaf(other, other.label, "alternative")),
  ];
  const path = [
    { slice: region.levels.length ? root : region.slice, label: "all rows", shutOut: null },
    ...region.levels.map(({ kept, label, shut_out }) => {
      return { slice: kept ?? region.slice, label, shutOut: shut_out };
    }),
  ].map((node, index): TreeNode => {
    return { ...node, tag: null, depth: index, hasChildren: index + 1 < depth || !!leaves.length };
  });
  return [...path, ...leaves];
}

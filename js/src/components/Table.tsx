/** A table whose figures move below their label where the two do not fit side by side. */
// biome-ignore-all lint/a11y/useSemanticElements: the cells of a <table> cannot wrap as a group
// biome-ignore-all lint/a11y/useFocusableInteractive: these rows are not in a grid
import type { ComponentChildren } from "preact";

interface Parent {
  class?: string;
  children?: ComponentChildren;
}

export function Table({ label, ...rest }: Parent & { label: string }) {
  return <div role="table" aria-label={label} {...rest} />;
}

interface RowProps extends Parent {
  label: ComponentChildren;
  heading?: boolean;
  current?: boolean;
}

export function Row({ label, heading, current, children }: RowProps) {
  const kinds = ["mdn-row", heading && "mdn-heading", current && "mdn-current"];
  return (
    <div role="row" class={kinds.filter(Boolean).join(" ")}>
      <Cell role={heading && children ? "columnheader" : "rowheader"}>{label}</Cell>
      {children && <div class="mdn-figures">{children}</div>}
    </div>
  );
}

interface CellProps extends Parent {
  role?: "cell" | "columnheader" | "rowheader";
  "aria-sort"?: "ascending" | "descending";
}

export function Cell({ role = "cell", ...rest }: CellProps) {
  return <div role={role} {...rest} />;
}

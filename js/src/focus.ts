/** Keeping the keyboard in the explorer. A key that reaches the notebook can delete a cell. */

/** JupyterLab binds plain keys on whatever has the focus: arrows move cells, and "b" adds one. */
export function keepFromNotebook(event: KeyboardEvent) {
  const runsCell = event.key === "Enter" && event.shiftKey;
  if (!(event.ctrlKey || event.metaKey || runsCell || event.key === "Escape"))
    event.stopPropagation();
}

/** When the focused element goes, focus the nearest part of `root` around it that can take it. */
export function keepFocusIn(root: HTMLElement) {
  let path: HTMLElement[] = [];
  root.addEventListener("focusin", (event) => {
    path = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  root.addEventListener("focusout", ({ target }) =>
    // Some browsers send this just before a removal, and others not at all.
    setTimeout(() => {
      if (path[0] === target && !root.matches(":focus-within")) path = [];
    }),
  );
  const observer = new MutationObserver(() => {
    if (!path[0] || path[0].isConnected || root.matches(":focus-within")) return;
    const heir = path.find((element) => element.isConnected && element.hasAttribute("tabindex"));
    heir?.focus({ preventScroll: true });
  });
  observer.observe(root, { childList: true, subtree: true });
  return () => observer.disconnect();
}

export const REFUSED = '[aria-invalid="true"]';

/** Focus the first field in `part` whose entry was refused, and return whether there is one. */
export function focusInvalid(part: HTMLElement | null): boolean {
  const field = part?.querySelector<HTMLElement>(REFUSED);
  field?.focus();
  return !!field;
}

import { useState } from "preact/hooks";

/** Preact's own IDs repeat across widgets in one page, since each has its own copy of it. */
export const useUniqueId = () => useState(() => `mdn-${Math.random().toString(36).slice(2)}`)[0];

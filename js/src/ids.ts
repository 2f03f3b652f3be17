import { useState } from "preact/hooks";

export const uniqueId = () => `mdn-${Math.random().toString(36).slice(2)}`;

/** Preact's own IDs repeat across widgets in one page, since each has its own copy of it. */
export const useUniqueId = () => useState(uniqueId)[0];

import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Channel } from "./channel";
import type { Model } from "./model";
import type { DetailsRequest, RowsRequest } from "./payload";

/** A channel that lasts as long as the component, and its latest problem. */
export function useChannel<T>(model: Model, onAnswer: (value: T) => void) {
  const [problem, setProblem] = useState<string | null>(null);
  const latest = useRef(onAnswer);
  latest.current = onAnswer;
  const channel = useMemo(() => {
    const answer = (value: T) => {
      setProblem(null);
      latest.current(value);
    };
    return new Channel<T>(model, { answer, problem: setProblem });
  }, [model]);
  useEffect(() => () => channel.close(), [channel]);
  return { channel, problem, clearProblem: () => setProblem(null) };
}

/** The answer to `request`. The previous answer stays, marked stale, until the new one comes. */
export function useAnswer<T>(model: Model, request: DetailsRequest | RowsRequest) {
  const question = JSON.stringify(request);
  const [last, setLast] = useState<{ question: string; answer: T } | null>(null);
  const { channel, problem } = useChannel<T>(model, (answer) => setLast({ question, answer }));
  useEffect(() => {
    channel.ask(JSON.parse(question));
    return () => channel.cancel();
  }, [channel, question]);
  return { answer: last?.answer ?? null, stale: last?.question !== question, problem };
}

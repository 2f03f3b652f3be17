import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Channel } from "./channel";
import type { Model } from "./model";
import type { Question } from "./payload";

/**
 * The kernel's answer to `question`, if there is one to ask.
 *
 * The previous answer stays, marked stale, until the new one comes.
 */
export function useAnswer<T>(model: Model, question: Question | null) {
  const asked = JSON.stringify(question);
  const latest = useRef(asked);
  const [last, setLast] = useState<{ asked: string; answer: T } | null>(null);
  const [problem, setProblem] = useState<string | null>(null);
  const channel = useMemo(() => {
    function answer(value: T) {
      setProblem(null);
      setLast({ asked: latest.current, answer: value });
    }
    return new Channel<T>(model, { answer, problem: setProblem });
  }, [model]);

  useEffect(() => () => channel.close(), [channel]);
  useEffect(() => {
    latest.current = asked;
    if (question) channel.ask(question);
    else setLast(null);
    return () => channel.cancel();
  }, [channel, asked]);
  return { answer: last?.answer ?? null, stale: last?.asked !== asked, problem };
}

/** The viewer's end of its connection to the extension. */

import type { FromViewer, ToViewer } from "../../src/viewer/messages";
import type { TableRequests } from "../../src/viewer/protocol";

export const host = acquireVsCodeApi();

const waiting = new Map<number, { resolve(answer: unknown): void; reject(error: unknown): void }>();
let questions = 0;

export function send(message: FromViewer): void {
  host.postMessage(message);
}

/** Rejects at once when `signal` aborts, and stops the server's work. */
export function ask<Method extends keyof TableRequests>(
  method: Method,
  params: TableRequests[Method]["params"],
  signal: AbortSignal,
): Promise<TableRequests[Method]["answer"]> {
  const id = ++questions;
  const cancel = () => {
    waiting.get(id)?.reject(signal.reason);
    send({ type: "cancel", id });
  };
  return new Promise<unknown>((resolve, reject) => {
    signal.throwIfAborted();
    waiting.set(id, { resolve, reject });
    signal.addEventListener("abort", cancel);
    send({ type: "ask", id, method, params });
  }).finally(() => {
    waiting.delete(id);
    signal.removeEventListener("abort", cancel);
  }) as Promise<TableRequests[Method]["answer"]>;
}

export function settle({ id, answer, failure }: ToViewer & { type: "answer" }): void {
  if (failure === undefined) waiting.get(id)?.resolve(answer);
  else waiting.get(id)?.reject(new Error(failure));
}

/** Notifications and labels act on `[text](command:…)` and `$(icon)`; a zero-width space keeps both as text. */
export function literal(text: string): string {
  return text.replaceAll(/([\]$])\(/g, "$1\u200b(");
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString("en")} ${noun}${amount === 1 ? "" : "s"}`;
}

export function reason(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Tells a renamed block from a deleted one, by a pipeline's ids before and after an edit. */

/** The id that has taken the place of `id`, if it is new and no other has changed. Otherwise `id` itself. */
export function currentId(id: string, before: string[], after: string[]): string {
  const successor = after[before.indexOf(id)];
  if (!successor || before.includes(successor) || after.includes(id) || after.length !== before.length) return id;
  return before.every((each, index) => each === id || each === after[index]) ? successor : id;
}

import type { Artifact, Failure, Finished, RunEvent } from "./protocol";

export interface Result extends Artifact {
  block: string;
}

/** What the events of one run add up to. */
export class Run {
  readonly results: Result[] = [];
  private readonly complete = new Set<string>();
  private blocks = 0;
  logs: string | undefined;
  failure: Failure | undefined;
  finished: Finished | undefined;

  record(event: RunEvent): void {
    switch (event.event) {
      case "started":
        this.blocks = event.blocks.length;
        this.logs = event.logs;
        break;
      case "progress":
        if (event.state === "done" || event.state === "cached") this.complete.add(event.block);
        break;
      case "outputs":
        if (event.published) this.results.push(...event.artifacts.map((each) => ({ ...each, block: event.block })));
        break;
      case "failure":
        this.failure ??= event;
        break;
      case "finished":
        this.finished = event;
        break;
    }
  }

  get summary(): string {
    if (!this.finished) return `running, ${this.complete.size}/${this.blocks} blocks`;
    const { status, seconds } = this.finished;
    return status === "succeeded" ? `done in ${seconds.toFixed(1)} s` : status;
  }
}

// A long check saves each failure as it is found, so that a killed process leaves its findings behind.
import { rmSync } from 'node:fs';
import { addTrace, traceNames } from '../check/trace-files.ts';
import type { CheckResult } from '../report/result.ts';

export class InterimTraces {
  private readonly paths: string[] = [];
  private readonly folder: string;
  private readonly say: (line: string) => void;

  constructor(folder: string, say: (line: string) => void) {
    this.folder = folder;
    this.say = say;
  }

  /** A later result begins with the traces of an earlier one. */
  save({ traces }: CheckResult): void {
    const names = traceNames(traces.map(({ finding }) => finding));
    try {
      for (const [index, trace] of traces.entries()) {
        if (index < this.paths.length) continue;
        const path = addTrace(this.folder, `${names[index]}.unshrunk`, trace);
        this.paths.push(path);
        this.say(`Found ${trace.finding.property}. Until the check ends, its trace is ${path}`);
      }
    } catch {
      // Saving the shrunk traces meets the same error, and deals with it.
    }
  }

  remove(): void {
    for (const path of this.paths.splice(0)) rmSync(path, { force: true });
  }
}

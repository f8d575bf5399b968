import type { Reporter, TestModule } from 'vitest/node';

const longestReason = 200;

/** Ends a run with one line for each failure, since a long log is read from its end, and is often cut there. */
export default class FailureList implements Reporter {
  onTestRunEnd(testModules: readonly TestModule[]): void {
    for (const { relativeModuleId, children } of testModules)
      for (const test of children.allTests('failed')) {
        const [error] = test.result().errors ?? [];
        const line = error?.stacks?.find(({ file }) => file.endsWith(relativeModuleId))?.line;
        const reason = error?.message.replaceAll(/\s+/g, ' ').slice(0, longestReason);
        console.log(`FAILED ${relativeModuleId}${line ? `:${line}` : ''} > ${test.fullName}: ${reason}`);
      }
  }
}

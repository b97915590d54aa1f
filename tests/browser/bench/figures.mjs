// Percentiles, tables and the timing of outside programs.

import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const percentile = (times, share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)];
export const median = (times) => percentile(times, 0.5);
export const ms = (time) => `${time < 100 ? time.toFixed(1) : Math.round(time).toLocaleString("en")} ms`;

export const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

export function table(title, ...columns) {
  console.log(`\n## ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
}

export async function repeat(count, measure) {
  const results = [];
  while (results.length < count) results.push(await measure(results.length));
  return results;
}

export const scratch = mkdtempSync(join(tmpdir(), "rdma-lab-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

function launched(program, parameters) {
  const start = performance.now();
  const output = execFileSync(program, parameters, { cwd: scratch, encoding: "utf8" });
  return { time: performance.now() - start, output };
}

/** Runs a program in the scratch folder. What Node takes to start any program is not held against it. */
export function timed(program, ...parameters) {
  const overhead = Math.min(...[1, 2, 3].map(() => launched("true", []).time));
  const { time, output } = launched(program, parameters);
  return { time: time - overhead, output };
}

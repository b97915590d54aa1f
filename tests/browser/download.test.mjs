import assert from "node:assert/strict";
import { downloadOf } from "./download.mjs";
import { browserTests, lessons } from "./lab.mjs";

/** Just above what the site needs, so that growth is a decision. docs/performance.md says why it misses the target. */
const BUDGET = 1_550_000;

const test = browserTests();

test("no lesson downloads more than the budget before its first step", async (page, problems, { site }) => {
  for (const lesson of lessons) {
    const { bytes, sizes } = await downloadOf(site, lesson);
    assert.ok(sizes.some(([file]) => file.endsWith(".wasm")), "the module is counted");
    assert.ok(bytes <= BUDGET, `${lesson} takes ${bytes} bytes:\n${sizes.join("\n")}`);
  }
});

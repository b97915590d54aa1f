// What every page must live up to.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const axe = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

export async function assertAccessible(page) {
  await page.evaluate(axe);
  const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
  const found = violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
  assert.deepEqual(found, []);
}

export async function assertAccessibleInBothThemes(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await assertAccessible(page);
  }
}

export async function assertFits(page, { vertically }) {
  const excess = await page.evaluate(() => {
    const { scrollWidth, clientWidth, scrollHeight, clientHeight } = document.documentElement;
    const clipped = [...document.querySelectorAll(".panel, .view, .reader, .inputs, .narration")]
      .filter((element) => element.scrollWidth > element.clientWidth)
      .map((element) => element.className);
    return { across: scrollWidth - clientWidth, down: scrollHeight - clientHeight, clipped };
  });
  assert.deepEqual({ ...excess, down: vertically ? excess.down : 0 }, { across: 0, down: 0, clipped: [] });
}

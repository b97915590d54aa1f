// From an edit to its verdict, beside SPIN.

import { fileURLToPath } from "node:url";
import { acts, check, versions } from "../lab.mjs";
import { rested } from "../sandbox.mjs";
import { median, ms, repeat, row, table, timed } from "./figures.mjs";
import { timeVerdict } from "./in-page.mjs";

const model = fileURLToPath(new URL("../../../crates/engine/benches/peers/ipoib.pml", import.meta.url));

function timeSpin() {
  const stages = [timed("spin", "-a", model), timed("gcc", "-O2", "-DSAFETY", "-w", "-o", "pan", "pan.c"), timed("./pan")];
  if (!stages[2].output.includes("errors: 0")) throw new Error(`SPIN did not verify its model:\n${stages[2].output}`);
  return stages.reduce((sum, { time }) => sum + time, 0);
}

/** Checks an edit of every version, once for each set of scenarios that an act covers. */
async function timeLesson(page, lesson) {
  const seen = new Set();
  // The last act lists the most versions.
  for (const act of (await acts(page).all()).reverse()) {
    await act.click();
    await check(page);
    const scenarios = (await page.locator(".scenario strong").allTextContents()).sort().join(" + ");
    if (seen.has(scenarios)) continue;
    seen.add(scenarios);
    // A later act's version is listed only while it is the chosen one.
    await versions(page).selectOption({ index: 0 });
    const titles = await versions(page).locator("option").allTextContents();
    for (const title of titles.filter((title) => !title.includes("(edited"))) {
      await versions(page).selectOption(title);
      await rested(page);
      const area = page.locator(".editor textarea:not([readonly])");
      const { verdict, time } = await area.evaluate(timeVerdict, `${await area.inputValue()}/* edited */\n`);
      row(lesson, scenarios, title, verdict, ms(time));
    }
  }
}

export async function checks({ newPage, lessons }) {
  table("Edit to verdict", "Lesson", "Scenarios", "Version", "Verdict", "Time");
  const spin = await repeat(5, timeSpin).then(
    (times) => ["Verified", ms(median(times))],
    (error) => [`not measured: ${error.message}`, ""],
  );
  row("SPIN", "Generate, compile and search", "The IPoIB race, fixed", ...spin);
  for (const lesson of lessons) {
    const page = await newPage();
    await page.goto(`#/lesson/${lesson}`);
    await acts(page).first().waitFor();
    await timeLesson(page, lesson);
    await page.context().close();
  }
}

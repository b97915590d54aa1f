// What must hold for every lesson, whatever it is about.

import assert from "node:assert/strict";
import { assertAccessible, assertFits } from "./looks.mjs";
import * as lab from "./lab.mjs";

const { acts, button, openLesson } = lab;
const test = lab.browserTests();

/** Presses Show me on each goal of each act, and calls `inspect` once it is reached. */
async function showEveryGoal(page, inspect) {
  for (let act = 0; act < (await acts(page).count()); act++) {
    await acts(page).nth(act).click();
    while (await button(page, "Show me").isVisible()) {
      await button(page, "Show me").click();
      await page.getByText("Goal reached").waitFor();
      await inspect();
      if (!(await button(page, "Next goal").isVisible())) break;
      await button(page, "Next goal").click();
    }
  }
}

for (const lesson of lab.lessons) {
  test(
    `${lesson}: Show me reaches every goal, and everything fits a small laptop`,
    async (page) => {
      await openLesson(page, lesson);
      await showEveryGoal(page, () => assertFits(page, { vertically: true }));
      await page.getByText("Lesson complete").waitFor();
      await page.getByRole("link", { name: "More lessons" }).click();
      await lab.shows(page.locator(`a[href="#/lesson/${lesson}"]`), /(\d+) of \1 acts/);
    },
    { viewport: { width: 1280, height: 720 } },
  );

  test(
    `${lesson}: a phone needs no sideways scrolling, and always has the controls in view`,
    async (page) => {
      await page.goto("./");
      await page.locator("a.card").first().waitFor();
      await assertFits(page, { vertically: false });
      await openLesson(page, lesson);
      await showEveryGoal(page, async () => {
        await assertFits(page, { vertically: false });
        const step = await button(page, "Step").boundingBox();
        assert.ok(step.y >= 0 && step.y + step.height <= 667);
      });
    },
    { viewport: { width: 375, height: 667 }, hasTouch: true },
  );

  for (const colorScheme of ["light", "dark"]) {
    test(
      `${lesson}: axe finds nothing in the ${colorScheme} theme`,
      async (page) => {
        await page.goto("./");
        await page.locator("a.card").first().waitFor();
        await assertAccessible(page);
        await openLesson(page, lesson);
        await acts(page).nth(1).click();
        await button(page, "Show me").click();
        await lab.check(page);
        await page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
        await assertAccessible(page);
        await page.getByRole("tab", { name: "Variables" }).click();
        await assertAccessible(page);
        await lab.type(page, "int broken = ;");
        await lab.shows(lab.narration(page), "does not compile");
        await assertAccessible(page);
        await button(page, "Help").click();
        await assertAccessible(page);
      },
      { colorScheme },
    );
  }
}

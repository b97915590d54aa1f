// What must hold for every lesson, whatever it is about.

import assert from "node:assert/strict";
import { assertAccessibleInBothThemes, assertFits } from "./looks.mjs";
import * as lab from "./lab.mjs";

const { acts, button, openLesson } = lab;
const test = lab.browserTests();

/** Presses Show me on each goal of each act, and calls `inspect` once it is reached. */
async function showEveryGoal(page, inspect) {
  for (let act = 0; act < (await acts(page).count()); act++) {
    await acts(page).nth(act).click();
    if (await button(page, "Skip").isVisible()) {
      await inspect();
      await page.locator(".option").first().click();
    }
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
      await page.getByRole("link", { name: /More lessons|Next lesson/ }).waitFor();
      await page.getByRole("link", { name: "RDMA Lab" }).click();
      await lab.shows(page.locator(`a.card[href="#/lesson/${lesson}"]`), /(\d+) of \1 acts/);
    },
    { viewport: { width: 1280, height: 720 } },
  );

  test(
    `${lesson}: a phone needs no sideways scrolling, and always has the controls in view`,
    async (page) => {
      await openLesson(page, lesson);
      await showEveryGoal(page, async () => {
        await assertFits(page, { vertically: false });
        const step = await button(page, "Step").boundingBox();
        assert.ok(step.y >= 0 && step.y + step.height <= 667);
      });
    },
    { viewport: { width: 375, height: 667 }, hasTouch: true },
  );

  test(`${lesson}: axe finds nothing in either theme, and its link opens to the same state`, async (page, _, { site }) => {
    await openLesson(page, lesson);
    await acts(page).nth(1).click();
    await lab.skipPrediction(page);
    await button(page, "Show me").click();
    await lab.check(page);
    await page.locator('[aria-busy="true"]').waitFor({ state: "detached" });
    await assertAccessibleInBothThemes(page);

    await page.keyboard.press("ArrowLeft");
    const state = (page) =>
      Promise.all([lab.narration(page).textContent(), page.locator(".scrubber .counter").textContent(), lab.editor(page).inputValue()]);
    const { page: reader } = await site.newPage();
    await reader.goto(await lab.shared(page, "Link"));
    await reader.locator('.narration[aria-busy="false"]').waitFor();
    assert.deepEqual(await state(reader), await state(page));
    await reader.context().close();
  });
}

test("axe finds nothing in variables, compile errors or help", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  await button(page, "Show me").click();
  await page.getByRole("tab", { name: "Variables" }).click();
  await assertAccessibleInBothThemes(page);
  await lab.type(page, "int broken = ;");
  await lab.shows(lab.narration(page), "does not compile");
  await assertAccessibleInBothThemes(page);
  await button(page, "Help").click();
  await assertAccessibleInBothThemes(page);
});

// Plays the P_Key lesson through its tables and its matrix.

import assert from "node:assert/strict";
import * as lab from "./lab.mjs";

const { button, check, narration, openAct, openLesson, replace, shows, versions } = lab;
const test = lab.browserTests();

const LESSON = "pkey-membership";
const entry = (page, host, index) => page.getByRole("textbox", { name: `${host}, entry ${index}` });
const counter = (page, host) => page.locator(".pkeys tbody tr").filter({ hasText: host }).locator(".counter");

test("a limited member is locked out by hand, and a fix with no loop is verified", async (page) => {
  await openLesson(page, LESSON);
  await openAct(page, "Lock a member out");
  await button(page, "beta to alpha: works").waitFor();
  await button(page, "beta, entry 1: full").click();
  assert.equal(await entry(page, "beta", 1).inputValue(), "0001");
  await button(page, "beta to alpha: EINVAL").waitFor();
  await button(page, "alpha to beta: works").waitFor();
  await shows(page.locator(".group"), /beta 0001.*ff12:401b:8001::ffff:ffff.*reads back 8001/);
  await lab.runToEnd(page);
  await shows(narration(page), /rdma_create_qp fails: the lookup finds nothing for 0x8001/);
  await page.getByText("Goal reached").waitFor();

  await openAct(page, "Fix it for every table");
  assert.match(await check(page), /^Violation/);
  await replace(
    page,
    /__be16 entry;[^]*/,
    `int found = ibv_get_pkey_index(verbs, port, pkey | htons(0x8000));
    if (found < 0)
        found = ibv_get_pkey_index(verbs, port, pkey & htons(0x7fff));
    *index = found;
    return found < 0 ? -EINVAL : 0;
}
`,
  );
  await button(page, "gamma to alpha: works").waitFor();
  assert.match(await check(page), /^Verified/);
  await page.getByText("Goal reached").waitFor();
});

test("the patch loses a limited peer, which the counter and the trap give away", async (page) => {
  await openLesson(page, LESSON);
  await versions(page).selectOption("The patch");
  await button(page, "Two limited").click();
  await button(page, "beta to gamma: no route").click();
  await entry(page, "beta", 2).fill("8001");
  await button(page, "beta to gamma: silent drop").waitFor();
  await lab.runToEnd(page);
  await shows(narration(page), /its message never arrived/);
  assert.deepEqual([await counter(page, "beta").textContent(), await counter(page, "gamma").textContent()], ["0", "3"]);
  await shows(page.locator(".trap"), /Trap 257 ×3 bad P_Key 0x0001 from beta \(LID 3, QP 0x248\) to gamma/);
  await button(page, "Reset").click();
  await page.getByText("No port has reported a bad key.").waitFor();
});

test("text that is no key is refused, and the table keeps its entry", async (page) => {
  await openLesson(page, LESSON);
  await entry(page, "alpha", 1).fill("<b>");
  await shows(page.getByRole("alert"), /up to four hex digits, such as 8001, not "<b>"/);
  await entry(page, "alpha", 1).blur();
  await button(page, "alpha, entry 1: full").waitFor();
  assert.equal(await entry(page, "alpha", 1).inputValue(), "8001");
});

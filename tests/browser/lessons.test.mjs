// Plays three incidents as a learner would, with fixes that no variant has, and holds their runs against native ones.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFile } from "node:fs/promises";
import * as lab from "./lab.mjs";

const { button, check, editor, narration, openAct, openLesson, position, replace, shows, versions } = lab;
const test = lab.browserTests();

const plays = {
  "qp-cap-overflow": {
    act: "Make it hang",
    bug: /Hang: /,
    routine: /(struct ibv_qp_init_attr \*attr\)\n\{)[^]*/,
    // One mask test over every capability, in place of a limit for each.
    fix: [
      [
        "    struct mthca_qp *qp = calloc",
        `    if (cap->max_send_wr >> 16 | cap->max_recv_wr >> 16 | cap->max_inline_data >> 10 |
        (cap->max_send_sge | cap->max_recv_sge) >> 6)
        return NULL;
$&`,
      ],
    ],
  },
  "duplicate-listen": {
    act: "Listen twice",
    bug: /Reference count: /,
    routine: /(al_listen_t \*\*handle\)\n\{)[^]*/,
    // The hook, not the creator, brings the reference that the CEP will release.
    fix: [
      [/(AL_INVALID_CID\))\n(.*)/, "$1 {\n        ref_al_obj(obj);\n$2\n    }"],
      ["*handle = listen;", "$&\n    deref_al_obj(&listen->obj);"],
    ],
  },
};

for (const [lesson, { act, bug, routine, fix }] of Object.entries(plays)) {
  test(`${lesson}: trigger the bug, step back, fix it, and get Verified`, async (page) => {
    await openLesson(page, lesson);
    await openAct(page, act);
    await lab.runToEnd(page);
    await shows(narration(page), bug);
    await page.locator(".store.fault").waitFor({ state: "attached" });
    const end = await position(page);
    await button(page, "Back").click();
    assert.equal(await position(page), end - 1);
    assert.doesNotMatch(await narration(page).textContent(), bug);

    await openAct(page, "Fix it, and check it");
    assert.match(await check(page), /^Violation/);
    for (const [from, to] of fix) await replace(page, from, to);
    await shows(lab.verdict(page), /^Stale/);
    assert.match(await check(page), /^Verified/);
    await page.locator(".bounds li").first().waitFor();
    await page.getByText("Goal reached").waitFor();
  });

  const mistakes = [
    ["an empty routine", "return 0;", /^Violation/, /Requirement|Uninitialised|Memory|Abort/],
    ["a syntax error", "return 0", /^Cannot check: the code does not compile/, /does not compile.*\.c:\d+:\d+/],
    ["an endless loop", "for (;;) {}", /^Violation/, /Hang|Livelock/],
  ];
  for (const [mistake, body, verdict, ending] of mistakes) {
    test(`${lesson}: ${mistake} gets a clear answer and leaves the page intact`, async (page) => {
      await openLesson(page, lesson);
      const text = await replace(page, routine, `$1\n    ${body}\n}\n`);
      assert.match(await check(page), verdict);
      if (await button(page, "Run").isEnabled()) await lab.runToEnd(page);
      assert.match(await narration(page).textContent(), ending);
      assert.equal(await editor(page).inputValue(), text);

      await button(page, "Revert").click();
      await button(page, "Step").click();
      assert.equal(await position(page), 1);
    });
  }
}

async function assertSameAsNative(page, ...trace) {
  assert.ok(process.env.RDMALAB, "set RDMALAB to the path of rdmalab");
  const download = page.waitForEvent("download");
  await button(page, "Download run").click();
  const { steps } = JSON.parse(await readFile(await (await download).path(), "utf8"));
  const native = JSON.parse(execFileSync(process.env.RDMALAB, ["trace", ...trace, "--json"], { maxBuffer: 1 << 28 }));
  assert.ok(steps.length > 5);
  assert.deepEqual(steps, native.steps);
}

test("wasm and native agree on a hang, and on a size that wraps", async (page) => {
  await openLesson(page, "qp-cap-overflow");
  await openAct(page, "Make it hang");
  await lab.runToEnd(page);
  await assertSameAsNative(page, "qp-cap-overflow");
  await page.getByRole("textbox", { name: "Inline bytes" }).fill("0xFFFFFFFF");
  await lab.runToEnd(page);
  await assertSameAsNative(page, "qp-cap-overflow", "--set", "max_inline_data=0xFFFFFFFF");
});

/** Clicks an actor's card until the narration says `words`. */
async function move(page, actor, words) {
  const card = page.getByRole("group", { name: "Who moves next" }).getByRole("button", { name: actor }).and(
    page.locator(`:has(.actor:text-is("${actor}"))`),
  );
  do {
    const before = await position(page);
    await card.click();
    assert.equal(await position(page), before + 1);
  } while (!(await narration(page).textContent()).includes(words));
}

test("ipoib-cm-race: put a buffer on the wrong queue by hand, follow it to the crash, and fix it", async (page) => {
  await openLesson(page, "ipoib-cm-race");
  await openAct(page, "Make it go wrong");
  await move(page, "network", "a packet from beta");
  await move(page, "cm-worker", "rx_sge[1].addr to gamma-1");
  await move(page, "napi", "rx_sge[1].addr to beta-4");
  await shows(narration(page), /overwrites rx_sge\[1\].addr, which cm-worker set/);
  await move(page, "cm-worker", "posts beta-4");
  await shows(page.getByRole("group", { name: "From gamma" }).locator(".receive.bad"), "beta-4");
  await page.getByText("Goal reached").waitFor();
  await lab.runToEnd(page);
  await shows(narration(page), /Memory fault: .* gamma's packet to beta-4, another connection's buffer/);
  await page.getByRole("tab", { name: "Packets" }).click();
  await shows(page.getByRole("group", { name: "Ladder" }), "CM REP");
  assert.equal(await button(page, "Drop").count(), 0);

  await openAct(page, "Fix it, and check");
  assert.match(await check(page), /^Violation/);
  await button(page, "Load counterexample").first().click();
  await assertSameAsNative(page, "ipoib-cm-race", "--counterexample");
  // A pair for each CPU, with no lock: right only once napi is kept off that CPU meanwhile.
  const perCpu = `$1
    static struct ib_recv_wr wrs[NR_CPUS];
    static struct ib_sge sges[NR_CPUS][RX_PIECES];
    /* enter */
    int cpu = smp_processor_id();
    init_rx_sge(sges[cpu]);
    for (int i = 0; i < RX_PIECES; i++)
        sges[cpu][i].addr = ring->slot[id].mapping[i];
    wrs[cpu] = (struct ib_recv_wr){ NULL, id | IPOIB_OP_CM | IPOIB_OP_RECV, sges[cpu], RX_PIECES };
    int err = ib_post_recv(ring->qp, &wrs[cpu], NULL);
    /* leave */
    return err;
}`;
  await replace(page, /(int post_receive.*\n\{)[^}]*\}/, perCpu);
  assert.match(await check(page), /^Violation.*same-cpu/);
  await replace(page, "/* enter */", "local_bh_disable();");
  await replace(page, "/* leave */", "local_bh_enable();");
  assert.match(await check(page), /^Verified/);
  await shows(page.locator(".bounds li").first(), "Only the order of cm-worker and napi is searched");
  await page.getByText("Goal reached").waitFor();
});

test("wasm and native agree on an underflow, and on a race that Check finds", async (page) => {
  await openLesson(page, "duplicate-listen");
  await openAct(page, "Listen twice");
  await lab.runToEnd(page);
  await assertSameAsNative(page, "duplicate-listen");
  await versions(page).selectOption("The reporter's fix");
  await check(page);
  await button(page, "Load counterexample").click();
  const race = ["--variant", "reporter", "--scenario", "parent-closes", "--counterexample"];
  await assertSameAsNative(page, "duplicate-listen", ...race);
});

// The pictures of the cluster, and interfering through them.

import assert from "node:assert/strict";
import { browserTests, button, editor, narration, position, shows } from "./lab.mjs";
import { assertAccessible, assertFits } from "./looks.mjs";
import * as sandbox from "./sandbox.mjs";

const { configure, finish, group, menu, openSandbox, openTab, packet, paste, press, reference, stepByPacket } = sandbox;
const test = browserTests();
const PICTURES = ["Fabric", "Packets", "Memory", "QP states"];
const queue = (page, host, name) => group(group(page, `Queues of ${host}`), name);
const entries = (page, host, name) => queue(page, host, name).getByRole("button").allTextContents();
const settled = (page) => page.evaluate(() => Promise.allSettled(document.getAnimations().map((it) => it.finished)));

async function centre(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The source of the line that is marked as having posted the selection. */
async function postingLine(page) {
  const line = await page.locator(".line.posted").evaluate((mark) => mark.style.getPropertyValue("--line"));
  return (await editor(page).inputValue()).split("\n")[line - 1];
}

test("the first view shows a message go from queue to queue", async (page) => {
  await openSandbox(page);
  await stepByPacket(page, 1);
  await packet(page, "SEND Only, PSN 100, in flight").waitFor();
  assert.deepEqual(await entries(page, "client", "Send queue"), ["SEND 2 sent"]);
  assert.deepEqual(await entries(page, "server", "Receive queue"), ["receive 1 posted"]);
  await press(page, "Step");
  await packet(page, "ACK, PSN 100, in flight").waitFor();
  assert.deepEqual(await entries(page, "server", "Receive queue"), []);
  assert.deepEqual(await entries(page, "server", "CQ 1"), ["receive 1 SUCCESS"]);
  const view = await page.getByRole("tabpanel", { name: "Fabric" }).boundingBox();
  const last = await queue(page, "client", "CQ 1").boundingBox();
  assert.ok(last.y + last.height <= view.y + view.height);
});

test("a packet, a completion and a rung lead to the line that posted them", async (page) => {
  await openSandbox(page);
  await stepByPacket(page, 2);
  await packet(page, "ACK").click();
  assert.match(await postingLine(page), /ibv_post_send/);
  await queue(page, "server", "CQ 1").getByRole("button").click();
  assert.match(await postingLine(page), /ibv_post_recv/);
  await shows(group(page, "Selection"), "A completion of QP 0x48. 12 bytes.");
  await openTab(page, "Packets");
  await button(page, "post SEND 2").click();
  assert.match(await postingLine(page), /ibv_post_send/);
});

test("a packet dropped with the pointer is sent again, with those after it", async (page) => {
  await openSandbox(page, "Lose a packet");
  await stepByPacket(page, 4);
  await packet(page, "PSN 101").click();
  await press(page, "Drop");
  await packet(page, "PSN 101, dropped").waitFor();
  assert.equal(await button(page, "Drop").isEnabled(), false);
  assert.match(await finish(page), /in the order ABCD/);
  await openTab(page, "Packets");
  assert.deepEqual(await group(page, "Ladder").locator(".leaves").allTextContents(), [
    ...["SEND First 100", "SEND Middle 101", "SEND Middle 102", "SEND Last 103", "NAK (sequence) 101"],
    ...["again, SEND Middle 101", "again, SEND Middle 102", "again, SEND Last 103", "ACK 103"],
  ]);
});

test("the keyboard alone duplicates and delays a packet, and Back undoes both", async (page) => {
  await openSandbox(page);
  await stepByPacket(page, 1);
  const before = await position(page);
  const tabTo = async (control) => {
    for (let presses = 0; !(await control.evaluate((it) => it === document.activeElement)); presses++) {
      assert.ok(presses < 12, "the Tab key does not reach it");
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
  };
  await page.getByRole("tabpanel", { name: "Fabric" }).focus();
  await tabTo(packet(page, "PSN 100"));
  await tabTo(button(page, "Delay"));
  await shows(narration(page), "holds SEND Only (PSN 100, 12 bytes) back for 100 ms");
  await tabTo(button(page, "Duplicate"));
  assert.equal(await packet(page, "PSN 100, delayed").count(), 2);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.press("ArrowLeft");
  assert.equal(await position(page), before);
  assert.equal(await packet(page, "PSN 100, in flight").count(), 1);
});

test("a cut link exhausts the retries, unless it is mended in time", async (page) => {
  const link = "the link between server and switch";
  await openSandbox(page);
  await stepByPacket(page, 1);
  await press(page, `Cut ${link}`);
  await press(page, "Step");
  await shows(narration(page), `${link} is cut`);
  await button(page, `Mend ${link}`).press("Enter");
  assert.match(await finish(page), /Hello, RDMA/);

  await press(page, "Reset");
  await openTab(page, "Fabric");
  await press(page, "Step");
  await press(page, `Cut ${link}`);
  assert.match(await finish(page), /transport retry counter exceeded/);
});

test("selecting a packet pauses Run", async (page) => {
  await openSandbox(page, "Lose a packet");
  await button(page, "Run").click();
  await page.evaluate(async () => {
    while (!document.querySelector(".packet")) await new Promise(requestAnimationFrame);
    document.querySelector(".packet").click();
  });
  await sandbox.rested(page);
  assert.equal(await button(page, "Drop").isEnabled(), true);
});

for (const reducedMotion of ["no-preference", "reduce"]) {
  test(
    `with reduced motion set to ${reducedMotion}, packets stand in order between the hosts`,
    async (page) => {
      await openSandbox(page, "Lose a packet");
      await page.evaluate(() => {
        window.moved = new Set();
        for (const type of ["animationstart", "transitionrun"]) {
          addEventListener(type, (event) => event.target.matches(".carrier") && window.moved.add(type));
        }
      });
      await stepByPacket(page, 1);
      await settled(page);
      await press(page, "Step", 3);
      await settled(page);
      const node = (name) => page.locator(".node", { hasText: name });
      const row = [node("server"), ...[100, 101, 102, 103].map((psn) => packet(page, `PSN ${psn}`)), node("client")];
      const places = (await Promise.all(row.map(centre))).map(({ x }) => x);
      assert.ok(places.every((x, index) => index === 0 || x > places[index - 1] + 40), String(places));
      assert.equal(await page.evaluate(() => window.moved.size), reducedMotion === "reduce" ? 0 : 2);
    },
    { reducedMotion },
  );
}

test("on one host a packet goes to the switch and comes back", async (page) => {
  await paste(page, reference("first_program").source);
  await stepByPacket(page, 1);
  await settled(page);
  const [host, hub] = await Promise.all([".node:not(.switch)", ".node.switch"].map((it) => centre(page.locator(it))));
  assert.ok(Math.abs((await centre(packet(page, "SEND"))).x - hub.x) < 5);
  await press(page, "Step");
  await settled(page);
  assert.ok(Math.abs((await centre(packet(page, /SEND.*arrived/))).x - host.x) < 5);
});

test("pointing at a field, or focusing it, marks its bytes", async (page) => {
  await openSandbox(page);
  await configure(page, { "Link layer": "RoCE" });
  await stepByPacket(page, 1);
  await press(page, "Inspect");
  const marked = () => group(page, "Inspector").locator("mark").allTextContents();
  await button(page, "PSN 100").hover();
  assert.deepEqual(await marked(), ["00 00 64"]);
  await group(page, "Inspector").getByRole("button", { name: "192.0.2.2" }).press("Shift");
  await shows(group(page, "Inspector").locator("mark"), "c0 00 02 02");
  await shows(group(page, "Payload"), Buffer.from("Hello").toString("hex").match(/../g).join(" "));
});

test("memory shows whose the bytes are, and a buffer overwritten before it is read", async (page) => {
  await openSandbox(page, "A buffer reused too soon");
  await openTab(page, "Memory");
  const letters = async (host, kind) =>
    (await group(page, `Memory of ${host}`).locator(`.letter.${kind}`).allTextContents()).join("");
  await stepByPacket(page, 1);
  await menu(page, "Step by").selectOption("Verb");
  await press(page, "Back", 2);
  await button(page, "0 to 15: to be read for SEND 1").waitFor();
  assert.equal(await letters("client", "owned"), "first");
  await stepByPacket(page, 1);
  assert.equal(await letters("client", "moving"), "second");
  await press(page, "Step", 2);
  assert.equal(await letters("server", "moving"), "second");
});

test("the state diagram follows a QP, and says what its next move needs", async (page) => {
  await openSandbox(page);
  await openTab(page, "QP states");
  await menu(page, "Step by").selectOption("Verb");
  const diagram = (state) => page.getByRole("img", { name: `this one is in ${state}` });
  const open = page.locator('.moves [aria-current="true"]');
  for (let steps = 0; !(await diagram("INIT").isVisible()); steps++) {
    assert.ok(steps < 30);
    await press(page, "Step");
  }
  assert.deepEqual(await open.locator("th").allTextContents(), ["INIT → INIT", "INIT → RTR", "→ ERR", "→ RESET"]);
  await shows(open, /INIT → RTR.*DEST_QPN/);
  await press(page, "Step");
  await diagram("RTR").waitFor();
});

test("a shared receive queue is drawn with its entries", async (page) => {
  await paste(page, reference("srq_shared").source);
  await stepByPacket(page, 1);
  assert.match((await entries(page, "host", "SRQ 1"))[0], /^receive \d+ posted$/);
  await shows(group(group(page, "QP 0x48"), "Receive queue"), "draws on SRQ 1");
});

test("among many QPs, the two in use come first and the ladder keeps two rails", async (page) => {
  await paste(page, reference("remote_access").source);
  await stepByPacket(page, 8);
  const first = await page.locator(".part-head strong").allTextContents();
  assert.deepEqual(first.slice(0, 3), ["QP 0x4c · RC", "QP 0x4d · RC", "QP 0x48 · RC"]);
  await openTab(page, "Packets");
  assert.deepEqual(await page.locator(".ladder-head span").allTextContents(), ["host 3 QPs", "host 3 QPs"]);
});

/** Calls `inspect` on each picture, with packets in flight, lost and refused. */
async function tour(page, inspect) {
  await openSandbox(page, "Lose a packet");
  await inspect();
  await configure(page, { "Link layer": "RoCE" });
  await stepByPacket(page, 4);
  await packet(page, "PSN 101").click();
  await press(page, "Drop");
  await press(page, "Step", 2);
  for (const tab of PICTURES) {
    await openTab(page, tab);
    await settled(page);
    await inspect();
  }
}

for (const colorScheme of ["light", "dark"]) {
  test(
    `axe finds nothing in the sandbox in the ${colorScheme} theme`,
    async (page) => {
      await tour(page, () => assertAccessible(page));
      await openTab(page, "Fabric");
      await press(page, "Finish");
      await assertAccessible(page);
    },
    { colorScheme },
  );
}

test("the sandbox fits a small laptop", (page) => tour(page, () => assertFits(page, { vertically: true })), {
  viewport: { width: 1280, height: 720 },
});

test(
  "on a phone the sandbox needs no sideways scrolling, and has the controls in view",
  (page) =>
    tour(page, async () => {
      await assertFits(page, { vertically: false });
      const step = await button(page, "Step").boundingBox();
      assert.ok(step.y >= 0 && step.y + step.height <= 667);
    }),
  { viewport: { width: 375, height: 667 }, hasTouch: true },
);

test(
  "every example for the pictures plays to its end on a phone, in every picture",
  async (page) => {
    await openSandbox(page);
    await menu(page, "Step by").selectOption("Packet");
    for (const [index, { title }] of sandbox.examples.filter((example) => example.opens_fabric).entries()) {
      await menu(page, "Program").selectOption(title);
      for (let step = index; await button(page, "Step").isEnabled(); step++) {
        await openTab(page, PICTURES[step % PICTURES.length]);
        await press(page, "Step");
        await assertFits(page, { vertically: false });
      }
      await shows(narration(page), "The run has finished");
    }
  },
  { viewport: { width: 375, height: 667 }, reducedMotion: "reduce" },
);

// The fabric page: files in, and a routed subnet out.

import assert from "node:assert/strict";
import * as lab from "./lab.mjs";
import { assertAccessible, assertFits } from "./looks.mjs";

const { button, shows } = lab;
const test = lab.browserTests();

const topology = (page) => page.getByRole("textbox", { name: "Topology" });
const partitions = (page) => page.getByRole("textbox", { name: "partitions.conf" });
const headline = (page) => page.getByRole("status", { name: "Subnet" });
const talk = (page) => page.getByRole("status", { name: "Can they talk" });
const node = (page) => page.getByRole("region", { name: "Node" });
const find = (page, text) => page.getByRole("textbox", { name: "Find a node" }).fill(text);
const rows = (page, name) => page.getByRole("table", { name }).locator("tbody tr");
const cells = (page, name) => rows(page, name).evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ")));
const openFile = (page, index, buffer) =>
  page.locator("input[type=file]").nth(index).setInputFiles({ name: "mine", mimeType: "text/plain", buffer });

async function openPage(page) {
  await page.goto("./");
  await page.getByRole("link", { name: "Your fabric" }).click();
  await shows(talk(page), /^They/);
}

async function pick(page, from, to) {
  for (const [name, adapter] of Object.entries({ From: from, To: to })) {
    const menu = page.getByRole("combobox", { name });
    await menu.selectOption(await menu.locator("option").filter({ hasText: adapter }).textContent());
  }
}

/** A tree of two levels with `hosts` adapters, in which each leaf has a cable to each spine. */
function tree(hosts, perLeaf, spines) {
  const count = (length) => Array.from({ length }, (_, index) => index);
  const record = (kind, name, cables) =>
    `${kind} ${cables.length} "${name}"\n${cables.map(([other, far], near) => `[${near + 1}] "${other}"[${far}]\n`).join("")}\n`;
  const leaves = count(Math.ceil(hosts / perLeaf));
  const leaf = (own) => [
    ...count(spines).map((spine) => [`spine${spine}`, own + 1]),
    ...count(Math.min(perLeaf, hosts - own * perLeaf)).map((index) => [`host${own * perLeaf + index}`, 1]),
  ];
  return [
    ...count(hosts).map((host) => record("Hca", `host${host}`, [[`leaf${Math.floor(host / perLeaf)}`, spines + (host % perLeaf) + 1]])),
    ...leaves.map((own) => record("Switch", `leaf${own}`, leaf(own))),
    ...count(spines).map((spine) => record("Switch", `spine${spine}`, leaves.map((own) => [`leaf${own}`, spine + 1]))),
  ].join("");
}

test("the example shows routes, and partitions decide who talks", async (page) => {
  await openPage(page);
  await shows(headline(page), /^5 switches, 9 adapters, 15 links\. The subnet manager runs on head/);
  await pick(page, "node01", "node02");
  await shows(talk(page), /cannot talk: there is a route/);
  assert.deepEqual(await cells(page, "Hops"), ["node01 – 1", "leaf2 1 2", "node02 1 –"]);
  assert.equal((await cells(page, "Partitions"))[0], "0x0010 limited limited ✕ both are limited");

  await page.locator(".adapter").filter({ hasText: "store1" }).click();
  await shows(node(page), /store1.*Port 1: LID 2/);
  assert.deepEqual(await cells(page, "P_Key table"), ["0 0x7fff 0x7fff limited", "1 0x8010 0x0010 full"]);
  await button(page, "Route to here").click();
  await shows(talk(page), /can talk, in partition 0x0010/);
  assert.equal(await rows(page, "Hops").count(), 5);
});

test("OpenSM's surprise and a broken topology each lead to their line", async (page) => {
  const selection = (box) => box.evaluate((own) => own.value.slice(own.selectionStart, own.selectionEnd));
  await openPage(page);
  await pick(page, "guest", "store1");
  await shows(talk(page), /cannot talk/);
  await button(page, "A missing semicolon").click();
  await shows(talk(page), /can talk, in partition 0x7fff/);
  await page.getByRole("button", { name: /^partitions\.conf, line/ }).click();
  assert.equal(await selection(partitions(page)), await page.locator(".quoted").textContent());

  await topology(page).fill('Hca 1 "é"\n[1] "<b>gone</b>"[1]\n');
  await shows(headline(page), /cannot come up/);
  await shows(page.locator(".remarks"), /Error Topology, line 2: .*<b>gone<\/b>/);
  await button(page, "Topology, line 2").click();
  assert.equal(await selection(topology(page)), '[1] "<b>gone</b>"[1]');
  await assertAccessible(page);
  await button(page, "Clear Topology").click();
  await shows(headline(page), /^Paste/);
});

test("the switch for both P_Keys changes the tables", async (page) => {
  await openPage(page);
  await button(page, "Both memberships").click();
  await find(page, "store1");
  await shows(page.getByRole("table", { name: "P_Key table" }), /0x00100x0010limited.*0x8010/);
  await page.getByRole("checkbox", { name: "Allow both P_Keys" }).uncheck();
  await rows(page, "P_Key table").nth(2).waitFor({ state: "detached" });
  assert.deepEqual(await cells(page, "P_Key table"), ["0 0x7fff 0x7fff limited", "1 0x8010 0x0010 full"]);
});

test("files are opened and dropped, and neither a reload nor an example loses them", async (page) => {
  await openPage(page);
  await openFile(page, 0, Buffer.from(`\ufeff${tree(4, 2, 1)}`, "utf16le"));
  await shows(headline(page), /^3 switches, 4 adapters/);
  const dataTransfer = await page.evaluateHandle(() => {
    const cargo = new DataTransfer();
    cargo.items.add(new File(["mine=0x42 : ALL=full ;\n"], "partitions.conf"));
    return cargo;
  });
  await partitions(page).dispatchEvent("drop", { dataTransfer });
  await shows(page.getByRole("table", { name: "Partitions" }), /0x0042/);
  await openFile(page, 0, Buffer.alloc(5 << 20, "#"));
  await shows(page.getByRole("alert"), /mine was not opened: the file is larger than 4 MiB/);

  await partitions(page).pressSequentially("# typed\n");
  const typed = await partitions(page).inputValue();
  assert.match(typed, /# typed/);
  await page.reload();
  assert.equal(await partitions(page).inputValue(), typed);
  await button(page, "Storage and a job").click();
  await shows(headline(page), /^5 switches/);
  await page.reload();
  await button(page, "Bring it back").click();
  await shows(headline(page), /^3 switches, 4 adapters/);
  assert.equal(await partitions(page).inputValue(), typed);
});

test("144 adapters are drawn with their names, none on top of another", async (page) => {
  await openPage(page);
  await openFile(page, 0, Buffer.from(tree(144, 24, 2)));
  await shows(headline(page), /^8 switches, 144 adapters/);
  const labels = await page.locator(".adapter text").evaluateAll((all) => all.map((text) => [text.textContent, text.getBoundingClientRect().toJSON()]));
  assert.equal(new Set(labels.map(([name]) => name).filter((name) => /^host\d+$/.test(name))).size, 144);
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  for (const [name, box] of labels) {
    assert.ok(box.height >= 11 && box.right <= 1440, name);
    assert.equal(labels.filter(([, other]) => overlap(box, other)).length, 1, name);
  }
});

test("582 adapters come up in a worker, and are searched by keyboard", async (page) => {
  await openPage(page);
  const worker = page.waitForEvent("worker");
  await openFile(page, 0, Buffer.from(tree(582, 18, 16)));
  await worker;
  await shows(headline(page), /^49 switches, 582 adapters, 1,110 links/);
  assert.equal(await page.locator(".adapter").count(), 582);
  await find(page, "host58");
  await shows(node(page).getByRole("heading"), /^host58$/);
  await button(page, "leaf3").press("Enter");
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "leaf3");
  assert.equal(await rows(page, "Cables").count(), 34);
  await shows(page.getByRole("table", { name: "Hops" }), /host0.*leaf0.*spine.*leaf32.*host581/);
  await assertFits(page, { vertically: false });
});

for (const [colorScheme, width] of [["light", 1440], ["dark", 1440], ["light", 375]]) {
  test(
    `the fabric page fits ${width} px, and axe finds nothing in the ${colorScheme} theme`,
    async (page) => {
      await openPage(page);
      await button(page, "A missing semicolon").click();
      await page.locator(".remarks").waitFor();
      await find(page, "leaf");
      await shows(talk(page), /^They/);
      await assertFits(page, { vertically: false });
      await assertAccessible(page);
    },
    { colorScheme, viewport: { width, height: 900 } },
  );
}

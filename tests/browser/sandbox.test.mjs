// Editing, running and saving in the sandbox.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { dist } from "./harness.mjs";
import { browserTests, button, download, editor, narration, position, replace, run, shows, slider, type } from "./lab.mjs";
import { configure, field, finish, menu, openSandbox, openTab, paste, press, reference, screen } from "./sandbox.mjs";

const test = browserTests();
const key = "rdma-lab/sandbox";
const stored = (page) => page.evaluate((key) => localStorage.getItem(key), key);

test("the home page and the masthead lead to it, and Run plays the first example", async (page) => {
  await page.goto("./");
  await page.getByRole("link", { name: "The sandbox" }).click();
  await button(page, "Step").waitFor();
  await page.goBack();
  await page.getByRole("banner").getByRole("link", { name: "Sandbox" }).click();
  await run(page);
  await shows(narration(page), "The run has finished");
  await shows(page.getByRole("tabpanel", { name: "Fabric" }), "server: received 12 bytes: Hello, RDMA");
  assert.equal(await button(page, "Check").count(), 0);
});

for (const [name, link] of [["first_program", "InfiniBand"], ["remote_access", "RoCE"], ["comp_channel", "RoCE"]]) {
  test(`${name}.c, pasted, prints what it does on Linux over ${link}`, async (page) => {
    const { source, output } = reference(name);
    await paste(page, source);
    await configure(page, { "Link layer": link });
    assert.equal(await finish(page), output);
  });
}

test("each host gets the device and its own arguments", async (page) => {
  await openSandbox(page, "Your own program");
  await configure(page, { Device: "mthca" });
  assert.equal(await finish(page), "found mthca0\n");
  await type(page, "#include <stdio.h>\nint main(int argc, char **argv) { puts(argv[argc - 1]); }");
  await press(page, "Add a host");
  await field(page, "Arguments of server").fill("-x 'a b");
  await shows(narration(page), "quote that is not closed");
  await field(page, "Arguments of server").fill("-x 'a b'");
  await field(page, "Arguments of client").pressSequentially("r f 1");
  assert.equal(await finish(page), "a b\n1\n");
});

test("Step and Back go by line, by verb and by packet", async (page) => {
  await openSandbox(page);
  await menu(page, "Step by").selectOption("Packet");
  await press(page, "Step");
  await shows(narration(page), "sends SEND Only (PSN 100, 12 bytes)");
  const sent = await position(page);
  await press(page, "Step");
  await shows(narration(page), "completes receive 1 in CQ 1 and answers with ACK");
  await press(page, "Back");
  assert.equal(await position(page), sent);

  await menu(page, "Step by").selectOption("Verb");
  await press(page, "Back");
  await shows(narration(page), "client posts SEND 2");
  await press(page, "Back");
  await shows(narration(page), "client moves QP 0x148 from RTR to RTS");
  const connected = await position(page);
  await menu(page, "Step by").selectOption("Line");
  await press(page, "Step");
  assert.equal(await position(page), connected + 1);
});

test("a breakpoint stops the run, where the variables can be read", async (page) => {
  await openSandbox(page);
  const lines = (await editor(page).inputValue()).split("\n");
  const line = lines.findIndex((text) => text.includes("printf"));
  await page.locator(".editor:visible .gutter").click({ position: { x: 30, y: 20 * line + 10 } });
  await press(page, "Finish");
  await openTab(page, "Variables");
  await page.getByRole("button", { name: /^wc / }).click();
  await shows(page.locator(".variable"), /byte_len.*12/);
});

/** The packets of a capture, without their times. */
function packets(file) {
  const found = [];
  for (let at = 24; at < file.length; at += 16 + file.readUInt32LE(at + 8)) {
    const record = file.subarray(at + 16, at + 16 + file.readUInt32LE(at + 8));
    // On InfiniBand, an ERF header repeats the time in its first 8 bytes.
    found.push(record.subarray(file.readUInt32LE(20) === 197 ? 8 : 0).toString("hex"));
  }
  return { header: file.subarray(0, 24).toString("hex"), found };
}

for (const [link, option] of [["InfiniBand", "ib"], ["RoCE", "roce"]]) {
  test(`the capture on ${link} has the packets of rdmalab run --pcap`, async (page) => {
    await openSandbox(page, "WRITE and READ");
    await configure(page, { "Link layer": link });
    await press(page, "Finish");
    const capture = await download(page, button(page, "Download capture"));
    assert.equal(capture.name, "sandbox.pcap");

    const folder = mkdtempSync(join(tmpdir(), "rdma-lab-"));
    try {
      const file = join(folder, "cli.pcap");
      const hosts = ["server=write-read.c", "client=write-read.c -- server"];
      const options = ["--link", option, "--pcap", file, ...hosts.flatMap((host) => ["--host", host])];
      execFileSync(process.env.RDMALAB, ["run", ...options], { cwd: join(dist, "examples") });
      const expected = packets(readFileSync(file));
      assert.equal(expected.found.length, 12);
      assert.deepEqual(packets(readFileSync(capture.path)), expected);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
}

test("drafts and settings survive a reload and the choice of another example", async (page) => {
  await openSandbox(page);
  const draft = await replace(page, "Hello, RDMA", "Hello, again");
  await menu(page, "Program").selectOption("Atomics");
  await openTab(page, "Hosts");
  await field(page, "Arguments of client").fill("client 9");
  await configure(page, { "Link layer": "RoCE" });
  await page.reload();
  await openTab(page, "Hosts");
  assert.equal(await field(page, "Arguments of client").inputValue(), "client 9");
  await button(page, "RoCE").click();
  assert.equal(await menu(page, "Link layer").inputValue(), "RoCE");
  await menu(page, "Program").selectOption("Send and receive (edited)");
  assert.equal(await editor(page).inputValue(), draft);
  assert.match(await finish(page), /Hello, again/);
  await press(page, "Revert");
  await press(page, "Bring it back");
  assert.equal(await editor(page).inputValue(), draft);
});

for (const [record, notice] of [['{"version":1,"work":7}', "damaged"], ['{"version":2}', "newer RDMA Lab"]]) {
  test(`a sandbox record that is ${notice} is replaced only on request`, async (page) => {
    await page.goto("./");
    await page.evaluate(([key, record]) => localStorage.setItem(key, record), [key, record]);
    await paste(page, "/* mine */");
    await shows(page.getByRole("alert"), notice);
    assert.equal(await stored(page), record);
    await button(page, "Replace it with this tab's work").click();
    assert.match(await stored(page), /mine/);
  });
}

for (const [isBlocked, notice] of [[true, "blocks storage"], [false, "storage is full"]]) {
  test(`the sandbox says "${notice}", and still runs`, async (page) => {
    await page.addInitScript((isBlocked) => {
      const refuse = () => {
        throw new DOMException("refused");
      };
      if (isBlocked) Object.defineProperty(window, "localStorage", { get: refuse });
      else Storage.prototype.setItem = refuse;
    }, isBlocked);
    await openSandbox(page, "Your own program");
    await shows(page.getByRole("alert"), notice);
    assert.equal(await finish(page), "found mlx5_0\n");
  });
}

test("a second tab does not overwrite the first one's program", async (page) => {
  const other = await page.context().newPage();
  await openSandbox(page);
  await openSandbox(other);
  await type(page, "/* first */");
  await other.waitForFunction((key) => localStorage.getItem(key)?.includes("first"), key);
  await type(other, "/* second */");
  await shows(other.getByRole("alert"), "Another tab");
  assert.match(await stored(page), /first/);
});

test("an example that does not load is named, and can be retried", async (page) => {
  await page.route("**/setup.h", (route) => route.abort(), { times: 1 });
  await page.goto("#/sandbox");
  await shows(page.getByRole("alert"), /setup\.h could not be fetched/);
  await button(page, "Try again").click();
  await button(page, "Step").waitFor();
});

test("a syntax error is pointed at, and mending it makes the program run", async (page) => {
  await paste(page, "int main(void)\n{\n\treturn 3 +;\n}\n");
  await shows(narration(page), /does not compile.*main\.c:3/);
  assert.equal(await button(page, "Run").isEnabled(), false);
  await replace(page, "+;", "+ 4;");
  await press(page, "Finish");
  await shows(narration(page), "exits with status 7");
});

test("an endless loop can be paused and rewound", async (page) => {
  await paste(page, "int n;\nint main(void)\n{\n\tfor (;;)\n\t\tn++;\n}\n");
  await button(page, "Run").click();
  await shows(narration(page), "Running at full speed");
  await page.waitForFunction(() => document.querySelector("input[type=range]").value > 300_000);
  await press(page, "Pause");
  await slider(page).fill("2000");
  await shows(narration(page), "sets n to 1000");
});

test("a poll that can never succeed is called a hang", async (page) => {
  await openSandbox(page);
  await replace(page, /check\(!ibv_post_send.*/, "");
  await press(page, "Finish");
  await shows(narration(page), "can never end");
});

test("of endless output the end is shown, and more can be downloaded", async (page) => {
  await paste(page, '#include <stdio.h>\nint main(void)\n{\n\tfor (;;)\n\t\tprintf("%2000d\\n", 1);\n}\n');
  await openTab(page, "Hosts");
  await button(page, "Run").click();
  await page.waitForFunction(() => document.querySelector("input[type=range]").value > 10_000);
  await press(page, "Pause");
  assert.equal((await screen(page, "host").textContent()).length, 50_000);
  const file = await download(page, button(page, "Download output"));
  assert.match(file.text, /output is left out here/);
});

test("markup in the output and in a message stays text", async (page) => {
  const markup = "<img src=x><b>hi</b>";
  await openSandbox(page);
  await replace(page, "Hello, RDMA", markup);
  await press(page, "Finish");
  await shows(page.getByRole("tabpanel", { name: "Fabric" }), markup);
  for (const tab of ["Fabric", "Packets", "Memory", "Hosts"]) {
    await openTab(page, tab);
    assert.equal(await page.locator(".workbench img").count(), 0);
  }
  await shows(page.getByRole("tabpanel", { name: "Hosts" }), markup);
});

test("an undo that reaches another file first opens that file, and leaves this one alone", async (page) => {
  await openSandbox(page);
  await openTab(page, "setup.h");
  const header = await editor(page).inputValue();
  await openTab(page, "send-receive.c");
  const source = await editor(page).inputValue();
  await editor(page).press("x");
  await openTab(page, "setup.h");
  await editor(page).press("ControlOrMeta+z");
  await page.getByRole("tab", { name: "send-receive.c", selected: true }).waitFor();
  await page.keyboard.press("ControlOrMeta+z");
  await page.reload();
  await openTab(page, "setup.h");
  assert.equal(await editor(page).inputValue(), header);
  await openTab(page, "send-receive.c");
  assert.equal(await editor(page).inputValue(), source);
});

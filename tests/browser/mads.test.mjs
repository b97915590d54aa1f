// Plays the lesson on MADs: loses a reply by hand, fixes it, and reads the times.

import assert from "node:assert/strict";
import * as lab from "./lab.mjs";
import { assertAccessible } from "./looks.mjs";

const { button, check, narration, openAct, openLesson, shows } = lab;
const test = lab.browserTests();

const LESSON = "mad-rpc-threads";
const mover = (page, name) => page.locator(".mover").filter({ has: page.getByText(name, { exact: true }) });
const stage = (page, title) => page.locator(".mad-stage").filter({ hasText: title });
const lap = (page, title) => page.locator(".times li").filter({ hasText: title });

/** Clicks an actor until the narration says `deed`. */
async function until(page, actor, deed) {
  for (let clicks = 0; clicks < 40; clicks++) {
    await mover(page, actor).click();
    if (deed.test(await narration(page).textContent())) return;
  }
  assert.fail(`${actor} never gets to ${deed}`);
}

// No threads, no window and no TIDs: each question has a descriptor of its own, and poll says which is ready.
const FIX = `#include <poll.h>
#include "smp.h"

void discover(struct port *unused, int count)
{
    struct pollfd waits[MOST_QUESTIONS];
    struct packet packet;
    struct port own;
    int open = 0;

    for (int question = 0; question < count; question++) {
        port_open(&own);
        build_request(&packet, question);
        bool is_sent = mad_send_via(&own, &packet) == 0;
        waits[question] = (struct pollfd){is_sent ? own.fd : -1, POLLIN};
        open += is_sent;
        if (!is_sent)
            report(question, NULL);
    }
    while (open > 0 && poll(waits, count, -1) > 0)
        for (int question = 0; question < count; question++)
            if (waits[question].revents) {
                own.fd = waits[question].fd;
                mad_receive_via(&own, &packet);
                report(question, umad_status(&packet) ? NULL : &packet);
                waits[question].fd = -1;
                open--;
            }
}
`;

test("a reply is lost by hand, and a fix that polls a descriptor for each question is verified and timed", async (page) => {
  await openLesson(page, LESSON);
  await openAct(page, "Lose a reply");
  while (!/hands the kernel/.test(await narration(page).textContent())) await button(page, "Step").click();
  await shows(stage(page, "On the wire"), /request NodeInfo TID 0000000200001001\s*asked by main caller wrote 12345678/);
  await until(page, "network", /queues it/);
  await shows(stage(page, "Queue of descriptor 3"), /reply NodeInfo/);
  await until(page, "worker", /from the queue/);
  await shows(stage(page, "Taken by a thread"), /asked by main, but taken by worker/);
  await assertAccessible(page);
  await lab.runToEnd(page);
  await shows(narration(page), /uestion 0 fails after 1000 ms, although the fabric answers it/);
  await page.getByText("Goal reached").waitFor();

  await openAct(page, "Ask in parallel");
  assert.match(await check(page), /^Violation/);
  await lab.type(page, FIX);
  assert.match(await check(page), /^Verified/);

  await openAct(page, "Time the answers");
  await shows(lap(page, "Your code"), /8 at once 1\d\d\.\d µs/);
  await lab.runToEnd(page);
  await page.getByText("Goal reached").waitFor();
});

test("the learner picks which of two equal deadlines comes first", async (page) => {
  await openLesson(page, LESSON);
  await openAct(page, "Why it throws packets away");
  while (!(await mover(page, "mad-timer").isVisible())) await button(page, "Step").click();
  await shows(stage(page, "On the wire"), /lost/);
  await mover(page, "timer").click();
  await until(page, "main", /gives up/);
  await lab.run(page);
  await page.getByText("Goal reached").waitFor();
  await shows(stage(page, "Taken by a thread"), /time-out notice.*00001001.*reply.*00001002/);
});

test("the versions are timed on the fabric, with and without dead adapters", async (page) => {
  await openLesson(page, LESSON);
  await openAct(page, "Time the answers");
  await shows(lap(page, "The mutex, mended"), /1 at once 8\d\d\.\d µs/);
  for (const title of ["A port for each thread", "One reader for all", "window of 2"]) {
    await shows(lap(page, title), /2 at once 4\d\d\.\d µs/);
  }
  await shows(lap(page, "Your code"), /fails after 1\.0 s/);
  await assertAccessible(page);
  await page.getByRole("combobox", { name: "Unplugged adapters" }).selectOption("Two");
  await shows(lap(page, "The mutex, mended"), /6\.0 s/);
  await shows(lap(page, "window of 2"), /3\.0 s/);
});

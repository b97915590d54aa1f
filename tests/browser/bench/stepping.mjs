// Steps, seeks and long runs.

import { acts, button, position, skipPrediction } from "../lab.mjs";
import { field, openSandbox, openTab, press, rested } from "../sandbox.mjs";
import { median, ms, percentile, row, table } from "./figures.mjs";
import { timeRun, timeSeeks, timeSteps, wasmMegabytes } from "./in-page.mjs";

const SAMPLES = 200;
/** A round trip is about seventy steps. */
const ROUNDS = [1_000, 1_500, 15_000];

const spread = (times) => [median(times), percentile(times, 0.95)].map(ms);

export async function steps({ newPage, lessons }) {
  table("Step", "Where", "Median", "95th percentile");
  for (const lesson of lessons) {
    const page = await newPage();
    await page.goto(`#/lesson/${lesson}`);
    await acts(page).nth(1).click();
    await skipPrediction(page);
    await button(page, "Show me").click();
    await press(page, "Reset");
    row(lesson, ...spread(await page.evaluate(timeSteps, SAMPLES)));
    await page.context().close();
  }
  const page = await newPage();
  await openSandbox(page, "WRITE and READ");
  for (const tab of ["Fabric", "Packets", "Memory", "QP states"]) {
    await openTab(page, tab);
    row(`sandbox, ${tab}`, ...spread(await page.evaluate(timeSteps, SAMPLES)));
  }
  await page.context().close();
}

export async function runs({ newPage }) {
  const columns = ["Round trips", "Steps", "Finish", "Slowest frame", "Seek, median", "95th", "Step, median", "95th", "Memory"];
  table("The sandbox's ping-pong", ...columns);
  for (const rounds of ROUNDS) {
    const page = await newPage();
    await openSandbox(page, "Ping-pong over TCP and verbs");
    await field(page, "Arguments of server").fill(`-n ${rounds}`);
    await field(page, "Arguments of client").fill(`-n ${rounds} server`);
    await press(page, "Reset");
    const { total, slowest } = await page.evaluate(timeRun, "Finish");
    await rested(page);
    const length = (await position(page)).toLocaleString("en");
    const seeks = spread(await page.evaluate(timeSeeks, 100));
    const stepped = spread(await page.evaluate(timeSteps, 100));
    row(rounds, length, ms(total), ms(slowest), ...seeks, ...stepped, `${await page.evaluate(wasmMegabytes)} MB`);
    await page.context().close();
  }
}

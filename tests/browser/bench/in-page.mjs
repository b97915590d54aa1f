// Stopwatches that run in the page, where the driver's own delays do not count.

/** An init script. It defines `stopwatch`. */
export function installStopwatch() {
  const find = (name) => [...document.querySelectorAll("button")].find((button) => button.textContent === name);
  const frame = () => new Promise(requestAnimationFrame);
  // Yew puts off the rest of a long render with a timer of no delay.
  let putOff = 0;
  const later = setTimeout;
  globalThis.setTimeout = (work, delay, ...rest) => {
    if (delay) return later(work, delay, ...rest);
    putOff++;
    return later(() => (putOff--, work(...rest)));
  };
  const isBusy = () => putOff > 0 || document.querySelector('.narration[aria-busy="true"]');
  const slider = () => document.querySelector('[aria-label="Position in the run"]');
  /** Called within a frame, it resolves when that frame has been laid out and painted. */
  const painted = () =>
    new Promise((resolve) => {
      const channel = new MessageChannel();
      channel.port1.onmessage = resolve;
      channel.port2.postMessage(null);
    });

  /** From `act` until its outcome is painted. Acting as a frame begins leaves the wait for that frame out. */
  async function time(act) {
    await frame();
    const start = performance.now();
    act();
    await painted();
    while (isBusy()) await frame().then(painted);
    return performance.now() - start;
  }

  function set(control, value) {
    control.value = value;
    control.dispatchEvent(new InputEvent("input", { bubbles: true }));
  }

  globalThis.stopwatch = { find, frame, isBusy, painted, set, slider, time };
}

export async function timeSteps(count) {
  const { find, time } = globalThis.stopwatch;
  const times = [];
  while (times.length < count) {
    const name = find("Step").ariaDisabled === "true" ? "Reset" : "Step";
    const taken = await time(() => find(name).click());
    if (name === "Step") times.push(taken);
  }
  return times;
}

/** The golden ratio scatters the places evenly, and makes each jump a long one. */
export async function timeSeeks(count) {
  const { set, slider, time } = globalThis.stopwatch;
  const times = [];
  while (times.length < count) {
    const place = Math.floor((((times.length + 1) * 0.618034) % 1) * Number(slider().max));
    times.push(await time(() => set(slider(), place)));
    if (Number(slider().value) !== place) throw new Error(`the seek to ${place} ended at ${slider().value}`);
  }
  return times;
}

/** Pressing a button compiles at once, without waiting for a pause in the typing. */
export async function timeEdit(area, text) {
  const { find, set, slider, time } = globalThis.stopwatch;
  const taken = await time(() => {
    set(area, text);
    find("Step").click();
  });
  if (slider().value !== "1") throw new Error("the edited program did not start");
  return taken;
}

/** From an edit and a press of Check until the verdict is in the page. */
export function timeVerdict(area, text) {
  const { find, set } = globalThis.stopwatch;
  const region = document.querySelector('[aria-label="Verdict"]');
  const start = performance.now();
  return new Promise((resolve) => {
    let hasBegun = false;
    const observer = new MutationObserver(() => {
      const [verdict] = region.textContent.match(/^(Verified|Violation|Inconclusive|Cannot check)/) ?? [];
      hasBegun ||= !verdict;
      if (!verdict || !(hasBegun || verdict === "Cannot check")) return;
      observer.disconnect();
      resolve({ verdict, time: performance.now() - start });
    });
    observer.observe(region, { childList: true, subtree: true, characterData: true });
    set(area, text);
    find("Check").click();
  });
}

export async function timeRun(name) {
  const { find, frame, isBusy } = globalThis.stopwatch;
  const start = performance.now();
  let [last, slowest] = [start, 0];
  find(name).click();
  do {
    await frame();
    slowest = Math.max(slowest, performance.now() - last);
    last = performance.now();
  } while (isBusy());
  return { total: last - start, slowest };
}

/** An init script. It presses Step as soon as it can, and leaves the time since navigation in `firstStep`. */
export function timeFirstStep() {
  globalThis.firstStep = (async () => {
    const { find, frame, painted, slider } = globalThis.stopwatch;
    do await frame();
    while (!find("Step"));
    find("Step").click();
    await painted();
    if (slider().value === "0") throw new Error("the lesson did not step");
    return performance.now();
  })();
}

/** The bundle has started, so starting it again only returns its exports. */
export async function wasmMegabytes() {
  const bundle = await import(document.querySelector("link[rel=modulepreload]").href);
  const { memory } = await bundle.default();
  return Math.round(memory.buffer.byteLength / 1e6);
}

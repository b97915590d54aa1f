// @ts-check
// Runs one search with the page's own bundle and compiled module, so nothing is downloaded twice.

/** @param {MessageEvent<[string, WebAssembly.Module, string]>} event */
async function serve({ data: [bundle, module, request] }) {
  const lab = await import(bundle);
  await lab.default({ module_or_path: module });
  postMessage(null);
  lab.run_job(request, (/** @type {string} */ update) => postMessage(update));
}

// The page hears of errors, but not of rejected promises.
addEventListener("message", (event) => serve(event).catch(reportError));
addEventListener("messageerror", () => reportError(new Error("the module cannot be shared")));

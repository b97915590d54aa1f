// @ts-check
// What must work before, or without, the WebAssembly: the saved theme and the failure messages.

try {
  const theme = localStorage.getItem("rdma-lab/theme");
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
} catch {
  // Storage is blocked, so the system's theme applies.
}

/** @param {unknown} error */
function explain(error) {
  const loading = document.getElementById("loading");
  const reason = document.getElementById("crash-reason");
  if (loading) {
    loading.setAttribute("role", "alert");
    loading.textContent = "The lab did not load. Check your connection and reload; it needs WebAssembly.";
  } else if (reason && error instanceof Error && /wasm/.test(error.stack ?? "")) {
    // Anything thrown through the WebAssembly leaves it unable to go on.
    reason.textContent ||= error.message;
    document.getElementById("crash")?.removeAttribute("hidden");
  }
}

// A script that fails to download raises an event that does not bubble, hence the capture.
addEventListener("error", (event) => explain(event.error), true);
addEventListener("unhandledrejection", (event) => explain(event.reason));
addEventListener("DOMContentLoaded", () => {
  document.getElementById("crash-reload")?.addEventListener("click", () => location.reload());
});

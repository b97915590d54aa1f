// @ts-check
// What must work before, or without, the WebAssembly: the saved theme and word of a failed download.

try {
  const theme = localStorage.getItem("rdma-lab/theme");
  if (theme === "light" || theme === "dark") document.documentElement.dataset.theme = theme;
} catch {
  // Storage is blocked, so the system's theme applies.
}

function explain() {
  const loading = document.getElementById("loading");
  loading?.setAttribute("role", "alert");
  loading?.replaceChildren("The lab did not load. Check your connection and reload; it needs WebAssembly.");
}

// A script that fails to download raises an event that does not bubble, hence the capture.
addEventListener("error", explain, true);
addEventListener("unhandledrejection", explain);

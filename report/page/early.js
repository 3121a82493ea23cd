// This runs before the body is read, so that the browser never lays out the plain page that the script replaces.
if ("DecompressionStream" in window) document.documentElement.classList.add("live");

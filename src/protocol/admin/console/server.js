// Asking the server, which is only ever by GET.
/* global hexOf */
/* exported ask, askJson, poll */
"use strict";

// Each parameter is bytes, or a list of them. Failures have the server's message and `status`.
async function ask(path, parameters = {}, signal = undefined) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) =>
    [values].flat().map((bytes) => `${name}=${bytes.replace(/\W/g, (byte) => hexOf(byte, "%"))}`),
  );
  // Built on the origin, as fetch() refuses an address with a user and password, which the page's own may have.
  const address = new URL(pairs.length ? `${path}?${pairs.join("&")}` : path, location.origin + location.pathname);
  const response = await fetch(address, { signal });
  if (!response.ok) throw Object.assign(new Error((await response.text()).trim()), { status: response.status });
  return response;
}

const askJson = async (...request) => (await ask(...request)).json();

// Refreshes every second, while the tab can be seen and until the signal.
async function poll(signal, refresh, onFailure) {
  while (!signal?.aborted) {
    if (!document.hidden) await refresh().catch(onFailure);
    await new Promise((resolve) => setTimeout(resolve, 1000));
  }
}

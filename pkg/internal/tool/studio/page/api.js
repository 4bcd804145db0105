// Talks to the server.

import { find, part } from "./dom.js";

/** @type {Promise<void> | undefined} */
let asking;

/** Shows one dialog, however many requests wait for it. */
function askForToken() {
  const dialog = find("token-dialog", HTMLDialogElement);
  const input = find("token", HTMLInputElement);
  asking ??= new Promise((resolve) => {
    if (sessionStorage.getItem("token")) part("token-hint").textContent = "That is not the value of NUMASTASH_STUDIO_TOKEN.";
    input.value = "";
    dialog.onclose = () => {
      if (input.validity.valid) sessionStorage.setItem("token", input.value);
      asking = undefined;
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}

/**
 * @template Result
 * @param {string} path
 * @param {{body?: object, signal?: AbortSignal}} options with a body, it is a POST
 * @returns {Promise<Result>}
 */
export async function call(path, { body, signal } = {}) {
  const response = await fetch(`api/${path}`, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` },
    signal,
  }).catch((error) => Promise.reject(signal?.aborted ? error : new Error("numastash does not answer. This page goes on when it is started again.")));
  if (response.status === 401) {
    await askForToken();
    return call(path, { body, signal });
  }
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.json();
}

/** Work of which only the newest counts, so that a slow answer never replaces a later one. */
export class Latest {
  #controller = new AbortController();

  /**
   * @param {(signal: AbortSignal) => Promise<void>} work
   * @param {(error: unknown) => void} fail
   */
  async run(work, fail) {
    this.stop();
    const { signal } = this.#controller;
    try {
      await work(signal);
    } catch (error) {
      if (!signal.aborted) fail(error);
    }
  }

  stop() {
    this.#controller.abort();
    this.#controller = new AbortController();
  }
}

/**
 * Waits, and fails if the work that waits is stopped.
 * @param {number} milliseconds
 * @param {AbortSignal} [signal]
 */
export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal?.throwIfAborted();
}

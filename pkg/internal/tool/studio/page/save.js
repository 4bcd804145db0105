// Saves an event and its result as a test.

import { call } from "./api.js";
import { el, errorCallout, fill, fold } from "./dom.js";

/**
 * @param {string} eventPath its place in the API
 * @param {string} testFile
 */
export function saveForm(eventPath, testFile) {
  const name = Object.assign(el("input", "grow"), { placeholder: "A name for the test", ariaLabel: "The test's name" });
  const submit = Object.assign(el("button", "", "Save as a test"), { title: `Adds it to ${testFile}` });
  const result = Object.assign(el("div", "saved"), { role: "status" });
  const form = el("form", "save", result, el("div", "bar", name, submit));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    submit.disabled = true;
    try {
      /** @type {{file: string, yaml: string}} */
      const { file, yaml } = await call(`${eventPath}/test`, { body: { name: name.value } });
      fill(
        result,
        fold("callout good", [`Saved in ${file}`], () => [el("pre", "", yaml)], true),
      );
    } catch (error) {
      fill(result, errorCallout(error));
      submit.disabled = false;
    }
    (result.querySelector("summary") ?? submit).focus();
  });
  return form;
}

// The page's controls for the further engines of `kyudo serve --engine`.

import { complain, dialogOf, engineChoices } from "./dialogs.js";
import { button, byId, html, redraw } from "./dom.js";
import { takeOver } from "./game.js";
import { Failure } from "./guests.js";

/** @import {Table} from "./table.js" */

/** Each line is a block, so that it wraps beside its heading. @param {Failure} [failure] */
const diagnosisLines = (failure) =>
  (failure?.diagnosis.split("\n  ").slice(1) ?? []).map((line) => html("span", {}, line));

/**
 * An option's control, and a function that reads its value.
 * @type {(option: GuestOption, press: () => void) => {row: HTMLElement, read?: () => string}}
 */
function controlOf({ name, kind, value }, press) {
  if (kind.type === "button") return { row: button([name], press) };
  if (kind.type === "check") {
    const box = html("input", { type: "checkbox", checked: value.toLowerCase() === "true" ? "" : null });
    return { row: html("label", { class: "check" }, box, name), read: () => String(box.checked) };
  }
  if (kind.type === "spin") {
    const [min, max] = [kind.values.start, kind.values.end].map((end) => (Number.isSafeInteger(end) ? end : null));
    const field = html("input", { type: "number", min, max, value, required: value ? "" : null });
    return { row: html("label", {}, name, field), read: () => field.value && String(field.valueAsNumber) };
  }
  if (kind.type === "combo" && kind.values.length) {
    const isChosen = (/** @type {string} */ choice) => (choice.toLowerCase() === value.toLowerCase() ? "" : null);
    const select = html("select", {}, ...kind.values.map((each) => html("option", { selected: isChosen(each) }, each)));
    return { row: html("label", {}, name, select), read: () => select.value };
  }
  // The server refuses free text from the page, since it could be a path.
  const hint = html("small", {}, `Set it on the command line, as option.${name}=…`);
  return { row: html("label", {}, name, html("input", { value, disabled: "" }), hint) };
}

/** @param {Table} table @param {string} engine */
async function showOptions(table, engine) {
  const [{ guests }, list] = [table, html("div", { class: "options" }, "Starting the engine…")];
  byId("options-title").textContent = engine;
  byId("options-problem").textContent = "";
  byId("option-list").replaceChildren(list);
  byId("options-form").onsubmit = null;
  dialogOf("options").showModal();
  try {
    const options = await guests.optionsOf(engine, table.game.variant);
    if (!list.isConnected) return;
    const controls = options.map((option) => controlOf(option, () => guests.press(engine, option.name)));
    list.replaceChildren(...(controls.length ? controls.map(({ row }) => row) : ["This engine has no options."]));
    byId("options-form").onsubmit = () => {
      const values = options.flatMap(({ name, initial }, index) => {
        const value = controls[index].read?.();
        return value && value !== initial ? [[name, value]] : [];
      });
      guests.setOptions(engine, Object.fromEntries(values));
      table.retry();
    };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    list.replaceChildren(html("pre", {}, ...diagnosisLines(error)));
    if (list.isConnected) complain("options", error);
  }
}

/** @param {Table} table */
export function wireGuests(table) {
  const { names } = table.guests;
  byId("guests").hidden = !names.length;
  byId("analyst").replaceChildren(...engineChoices(names));
  byId("analyst").addEventListener("change", () => {
    const analysis = byId("analyst").value || undefined;
    table.retry((game) => Object.assign(game, { guests: { ...game.guests, analysis }, analysing: true }));
  });
  const row = (/** @type {string} */ name) => {
    const show = button(["Options"], () => showOptions(table, name), { "aria-label": `Options of ${name}` });
    return html("li", {}, html("span", {}, name), show);
  };
  byId("guest-list").replaceChildren(...names.map(row));
  byId("options-cancel").addEventListener("click", () => dialogOf("options").close());
  byId("retry").addEventListener("click", () => table.retry());
  byId("replace").addEventListener("click", () => {
    const role = table.failure?.role;
    if (role) table.retry((game) => takeOver(game, role));
  });
}

/** @param {Table} table */
export function drawGuests({ game, failure }) {
  byId("analyst").value = game.guests?.analysis ?? "";
  byId("failure").hidden = !failure;
  byId("failure-reason").textContent = failure?.error.message ?? "";
  redraw(byId("diagnosis"), diagnosisLines(failure?.error));
}

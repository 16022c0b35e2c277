// A form's fields, and what tells one form from another.

/** @typedef {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} Control */

/**
 * The controls that people fill in.
 * @param {HTMLFormElement} form
 */
export function controlsOf(form) {
  return [.../** @type {NodeListOf<Control>} */ (form.querySelectorAll("input[name]:not([type=hidden], [type=file]), textarea, select"))];
}

/**
 * @param {HTMLFormElement} form
 * @returns {HTMLInputElement[]}
 */
export function hiddenIn(form) {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (form.querySelectorAll("input[type=hidden]"))];
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name
 */
export function hidden(form, name) {
  return hiddenIn(form).find((input) => input.name === name);
}

/** @param {Control} control */
function isTicked(control) {
  return control.type === "checkbox" || control.type === "radio";
}

/**
 * The values that differ from those which the server gave the form, by name.
 * @param {HTMLFormElement} form
 */
export function typedIn(form) {
  /** @type {Record<string, string>} */
  const typed = {};
  for (const control of controlsOf(form)) {
    if (control instanceof HTMLSelectElement) {
      const given = [...control.options].findLast((option) => option.defaultSelected) ?? control.options[0];
      if (given && !given.selected) typed[control.name] = control.value;
    } else if (control instanceof HTMLInputElement && isTicked(control)) {
      if (control.checked === control.defaultChecked) continue;
      if (control.type === "checkbox") typed[control.name] = String(control.checked);
      else if (control.checked) typed[control.name] = control.value;
    } else if (control.value !== control.defaultValue) {
      typed[control.name] = control.value;
    }
  }
  return typed;
}

/**
 * Sets a field as if the user had, or with asGiven what the server gave it.
 * @param {HTMLFormElement} form
 * @param {string} name
 * @param {string} value
 * @param {boolean} [asGiven]
 */
export function fill(form, name, value, asGiven = false) {
  for (const control of controlsOf(form).filter((control) => control.name === name)) {
    if (control instanceof HTMLSelectElement) {
      if (![...control.options].some((option) => option.value === value)) continue;
      for (const option of control.options) option[asGiven ? "defaultSelected" : "selected"] = option.value === value;
    } else if (control instanceof HTMLInputElement && isTicked(control)) {
      control[asGiven ? "defaultChecked" : "checked"] = value === (control.type === "radio" ? control.value : "true");
    } else {
      control[asGiven ? "defaultValue" : "value"] = value;
    }
  }
}

/** The hidden fields whose values change while the form stays the same one. */
const passing = /^(once|was\..*|version|next|remove|status|pinned|archived)$/;

/**
 * Names a form by what it does and to what, so that it is known again on another page.
 * @param {HTMLFormElement} form
 */
export function formKey(form) {
  const given = hiddenIn(form).map(({ name, value }) => (passing.test(name) || !name ? name : `${name}=${value}`));
  return [form.getAttribute("action"), ...given.filter(Boolean), ...controlsOf(form).map(({ name }) => name)].join(" ");
}

// Shows HTML that keys.py has escaped. Its keys choose among its rows and press its actions.
const READING_MS = 450; // no one has read a new subject sooner, so a press by then was meant for the last one
const DOUBLE_PRESS_MS = 650;
const BOX = "input, textarea, [contenteditable], [role=listbox]";
const CONTROL = "a, button, summary";

// It is kept on the window, so that a choice outlasts a visit to another page.
const state = (window.ordersketchKeys ??= { subject: null, chosen: "", shownAt: 0, acted: null, actedAt: 0 });

function choose(root, value) {
  state.chosen = value;
  for (const row of root.querySelectorAll("[data-choice]")) row.ariaChecked = row.dataset.choice === value;
  for (const button of root.querySelectorAll("[data-needs-choice]")) button.ariaDisabled = !value;
  root.classList.remove("osk-unchosen");
}

function moveChoice(root, step) {
  const rows = [...root.querySelectorAll("[data-choice]")];
  rows[rows.findIndex((row) => row.ariaChecked === "true") + step]?.click();
}

function box(name) {
  return document.querySelector(`.st-key-box-${name} input`);
}

function isTooSoon(act) {
  const now = performance.now();
  const isRunning = document.querySelector('[data-testid="stApp"]').dataset.testScriptState !== "notRunning";
  const isDoublePress = act === state.acted && now - state.actedAt < DOUBLE_PRESS_MS;
  return isRunning || isDoublePress || now - state.shownAt < READING_MS;
}

function onKey(root, event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (!root.offsetParent || document.querySelector("[role=dialog]")) return; // hidden, or covered
  if (target.matches(BOX)) {
    const isEscape = key === "Escape" && target.closest('[class*="st-key-box-"]');
    if (isEscape || (key === "Enter" && target === box("search"))) {
      root.focus({ preventScroll: true });
      state.shownAt = performance.now(); // what was typed may not have its results yet
    }
    return;
  }
  if (key === "Enter" && target.closest(CONTROL)) return;
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  const pressed = root.querySelector(`[data-key="${CSS.escape(key.toLowerCase())}"]`);
  if (!pressed && !(step && root.querySelector("[data-choice]"))) return;
  event.preventDefault();
  root.focus({ preventScroll: true });
  if (step) moveChoice(root, step);
  else if (!event.repeat) pressed.click();
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".osk");
  if (root.shown !== data.content) root.innerHTML = root.shown = data.content;
  if (state.subject !== data.subject) Object.assign(state, { subject: data.subject, chosen: data.chosen });
  if (root.subject !== data.subject) {
    root.subject = data.subject;
    state.shownAt = performance.now();
    if (!document.activeElement.matches(BOX)) root.focus({ preventScroll: true });
  }
  choose(root, state.chosen);

  root.onclick = (event) => {
    const pressed = event.target.closest("[data-key]");
    if (!pressed) return;
    const { choice, act, needsChoice, opens } = pressed.dataset;
    if (choice !== undefined) {
      pressed.scrollIntoView({ block: "nearest" });
      return choose(root, choice);
    }
    if (needsChoice !== undefined && !state.chosen) return root.classList.add("osk-unchosen");
    if (opens && box(opens)) box(opens).focus();
    if (!act || isTooSoon(act)) return;
    Object.assign(state, { acted: act, actedAt: performance.now(), opening: opens });
    setTriggerValue("act", { action: act, chosen: state.chosen, about: data.about });
  };

  const listening = new AbortController();
  window.addEventListener("keydown", (event) => onKey(root, event), { signal: listening.signal });
  // A box that an action asks for comes with a later run of the page.
  const watcher = new MutationObserver(() => {
    if (!state.opening || !box(state.opening)) return;
    box(state.opening).focus();
    state.opening = null;
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  state.stop?.();
  return (state.stop = () => {
    listening.abort();
    watcher.disconnect();
  });
}

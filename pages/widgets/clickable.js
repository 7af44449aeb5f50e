// Shows HTML that markup.py has escaped, and reports which action was chosen.
export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".osk");
  if (root.shown !== data) root.innerHTML = root.shown = data;
  root.onclick = root.onkeydown = (event) => {
    const chosen = event.target.closest("[data-action]");
    if (chosen && (event.type === "click" || event.key === "Enter")) {
      setTriggerValue("click", { action: chosen.dataset.action, value: chosen.dataset.value });
    }
  };
}

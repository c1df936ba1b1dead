/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no #${id}`);
  return found;
}

const form = element("filters", HTMLFormElement);
const search = element("search", HTMLInputElement);
const cards = [...document.querySelectorAll("article")];
const rows = [...document.querySelectorAll(".overview tbody tr")];
const texts = cards.map((card) => card.textContent.toLowerCase());

/** @returns {void} */
function filter() {
  const words = search.value.toLowerCase().split(/\s+/);
  const choices = ["kind", "effect", "status"].map((id) => element(id, HTMLSelectElement));
  const needsFindings = element("findings", HTMLInputElement).checked;
  cards.forEach((card, index) => {
    const shown =
      words.every((word) => texts[index].includes(word)) &&
      choices.every((choice) => !choice.value || card.dataset[choice.id] === choice.value) &&
      (!needsFindings || card.dataset.findings !== "0");
    card.hidden = !shown;
    rows[index].toggleAttribute("hidden", !shown);
  });
  element("shown", HTMLOutputElement).value = `${cards.filter((card) => !card.hidden).length} shown`;
}

/**
 * @param {number} step
 * @returns {void}
 */
function move(step) {
  const shown = cards.filter((card) => !card.hidden);
  const next = shown[shown.findIndex((card) => card.contains(document.activeElement)) + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target === search && event.key === "Enter") move(1);
  else if (event.target === search || event.target instanceof HTMLSelectElement) return;
  else if (event.key === "/") search.focus();
  else if (event.key === "j") move(1);
  else if (event.key === "k") move(-1);
  else return;
  event.preventDefault();
});
filter();

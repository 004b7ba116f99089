// Builds elements. A string among the children always becomes text, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children.filter(Boolean));
  return node;
}

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Makes a group of buttons a choice of one, and returns the function that shows which. */
export function choice(group, onChoose) {
  for (const button of group.children) button.addEventListener("click", () => onChoose(button.value));
  return (value) => {
    for (const button of group.children) button.setAttribute("aria-pressed", button.value === value);
  };
}

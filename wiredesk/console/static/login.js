// Asks for the token.

import { hasToken, keepToken } from "./api.js";
import { byId } from "./dom.js";

export async function askForToken() {
  const [dialog, input] = [byId("login"), byId("token")];
  byId("login-note").textContent = hasToken() ? "That token was refused." : "It is kept until you close this tab.";
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
  if (input.validity.valid) keepToken(input.value.trim());
  input.value = "";
}

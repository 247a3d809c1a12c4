// Every page works without this. It adds the sign-in link and the keys of the match review.
"use strict";

// A link has its secret in the fragment, which no server or proxy is sent.
const signIn = document.getElementById("sign-in");
const followLink = () => {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (signIn && token) {
    history.replaceState(null, "", location.pathname);
    signIn.elements.token.value = token;
    signIn.submit();
  }
};
followLink();
addEventListener("hashchange", followLink);

const review = document.getElementById("review");
if (review) {
  const items = [...review.querySelectorAll("article")];
  const current = () => Math.max(0, items.indexOf(document.activeElement.closest("article")));
  const go = (at) => items[Math.max(0, Math.min(at, items.length - 1))]?.focus();
  const inCurrent = (selector, at = 0) => items[current()]?.querySelectorAll(selector)[at];
  const pin = (at) => () => inCurrent("button[value=pin]", at)?.click();
  const keys = {
    j: () => go(current() + 1),
    k: () => go(current() - 1),
    1: pin(0),
    2: pin(1),
    3: pin(2),
    x: () => inCurrent("button[value=forbid]")?.click(),
    p: () => inCurrent(".other [name=product]")?.focus(),
    u: () => document.getElementById("undo")?.click(),
  };

  document.addEventListener("keydown", (event) => {
    const repeatsDecision = event.repeat && !"jk".includes(event.key);
    if (event.key === "Escape") {
      go(current());
    } else if (keys[event.key] && !repeatsDecision && !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches("input")) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  // The next page takes up where this one was.
  for (const field of document.querySelectorAll("[name=at]")) {
    field.value = field.closest("article") ? items.indexOf(field.closest("article")) : review.dataset.at;
  }
  go(Number(review.dataset.at) || 0);
}

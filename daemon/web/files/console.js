// Every page works without this. It adds the sign-in link, the slow parts of pages, and the keys of the queues.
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

// What takes reading a large feed is fetched after the rest of the page.
const slowPart = document.querySelector("a.slow-part");
if (slowPart) {
  fetch(slowPart.href).then(async (answer) => {
    const whole = new DOMParser().parseFromString(await answer.text(), "text/html");
    for (const part of document.querySelectorAll("[data-slow]")) {
      part.replaceWith(whole.getElementById(part.id) ?? part);
    }
  });
}

const queue = document.getElementById("queue");
if (queue) {
  const items = [...queue.querySelectorAll("article")];
  const current = () => Math.max(0, items.indexOf(document.activeElement.closest("article")));
  const go = (at) => items[Math.max(0, Math.min(at, items.length - 1))]?.focus();
  const inCurrent = (selector, at = 0) => items[current()]?.querySelectorAll(selector)[at];
  const press = (selector, at) => () => inCurrent(selector, at)?.click();
  const pin = (at) => press("button[value=pin]", at);
  const turn = (direction, at) => {
    const link = document.querySelector(`#queue + .pager [rel=${direction}]`);
    if (link) {
      location.assign(`${link.pathname}${link.search}&at=${at}`);
    }
  };
  const keys = {
    j: () => (current() + 1 < items.length ? go(current() + 1) : turn("next", 0)),
    k: () => (current() > 0 ? go(current() - 1) : turn("prev", 1000)),
    1: pin(0),
    2: pin(1),
    3: pin(2),
    x: press("button[value=forbid], button[value=take-off]"),
    r: press("button[value=release]"),
    b: press("button[value=block]"),
    c: press("a.create"),
    i: press("a.ignore"),
    p: () => inCurrent(".other [name=product]")?.focus(),
    u: () => document.getElementById("undo")?.click(),
  };

  document.addEventListener("keydown", (event) => {
    const repeatsDecision = event.repeat && !"jk".includes(event.key);
    if (event.key === "Escape") {
      go(current());
    } else if (keys[event.key] && !repeatsDecision && !event.ctrlKey && !event.metaKey && !event.altKey && !event.target.matches("input, select, textarea")) {
      event.preventDefault();
      keys[event.key]();
    }
  });
  // The next page takes up where this one was.
  for (const field of document.querySelectorAll("[name=at]")) {
    field.value = field.closest("article") ? items.indexOf(field.closest("article")) : queue.dataset.at;
  }
  go(Number(queue.dataset.at) || 0);
}

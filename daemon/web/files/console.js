// Every page works without this. It adds the sign-in link, the slow parts of pages, and the keys.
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

const isTyping = (event) => event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select, textarea");
const keys = { u: () => document.getElementById("undo")?.click() };

// The second half of a double press or click may arrive on the next page, where it would be about another offer.
let isLeaving = false;
addEventListener("submit", () => (isLeaving = true));
addEventListener("pageshow", () => (isLeaving = false));
const isEcho = (event) => {
  const last = JSON.parse(sessionStorage.lastKey ?? "{}");
  sessionStorage.lastKey = JSON.stringify({ key: event.key, time: Date.now() });
  return isLeaving || event.repeat || (last.key === event.key && Date.now() - last.time < 500);
};
addEventListener("keydown", (event) => {
  if (keys[event.key] && (event.key === "Escape" || !isTyping(event))) {
    event.preventDefault();
    if (!isEcho(event) || ["j", "k", "p", "Escape"].includes(event.key)) {
      keys[event.key]();
    }
  }
});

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
  Object.assign(keys, {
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
    Escape: () => go(current()),
  });

  // An action may change the order, so the next page goes on with the first card that the cursor has not passed.
  const passed = document.getElementById("news") ? JSON.parse(sessionStorage.passed ?? "[]") : [];
  const isPassed = (item) => passed.includes(item.dataset.offer);
  const start = queue.querySelector("[data-is-kept]") ?? (passed.length > 0 && items.find((item) => !isPassed(item)));
  queue.addEventListener("click", (event) => {
    if (event.detail > 1 && event.target.closest("button")) {
      event.preventDefault();
    }
    const upToHere = items.slice(0, items.indexOf(event.target.closest("article")) + 1);
    const seen = upToHere.filter((item, at) => isPassed(item) || at >= items.indexOf(start) || at === upToHere.length - 1);
    sessionStorage.passed = JSON.stringify(seen.map((item) => item.dataset.offer));
  });
  go(start ? items.indexOf(start) : Number(queue.dataset.at) || 0);
}

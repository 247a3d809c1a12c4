"""The console as plain requests."""

import html
import re
from urllib.parse import urlencode

FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def sign_in(api, secret):
    return api.http("POST", "/sign-in", urlencode({"token": secret}), **FORM)


class Session:
    def __init__(self, api, token):
        self.api, self.cookie = api, sign_in(api, token).headers["Set-Cookie"].split(";")[0]
        self.key = re.search(r'name="form_key" value="(\w+)"', self.get("/check").text)[1]

    def get(self, path, **query):
        return self.outcome(self.api.http("GET", f"{path}?{urlencode(query)}" if query else path, Cookie=self.cookie))

    def start(self, path, headers={}, **fields):
        return self.api.http("POST", path, urlencode({"form_key": self.key, **fields}, True), Cookie=self.cookie, **headers,
                             **FORM)

    def post(self, path, headers={}, **fields):
        return self.outcome(self.start(path, headers, **fields))

    def outcome(self, answer):
        """Waits for work that goes on in the background."""
        progress = answer.headers.get("Location", "")
        while answer.headers.get("Location", "").startswith("/progress") or "Refresh" in answer.headers:
            answer = self.api.http("GET", progress, Cookie=self.cookie)
        return answer

    def form(self, page, action, **wanted):
        """The hidden fields of the page's first form for that action that has those values."""
        return form_in(self.get(page).text, action, **wanted)

    def page_after(self, answer):
        assert answer.status == 303, answer.text
        return html.unescape(self.get(answer.headers["Location"]).text)


def form_in(page, action, **wanted):
    for text in re.findall(rf'(?s)<form[^>]* action="{action}".*?</form>', page):
        pairs = [(name, html.unescape(value)) for name, value in re.findall(r'hidden" name="(\w+)" value="([^"]*)', text)]
        fields = {**dict(pairs), "shown": [value for name, value in pairs if name == "shown"]}
        if all(fields.get(name) == value for name, value in wanted.items()):
            return fields
    return None

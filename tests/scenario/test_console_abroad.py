"""The console as it is really run: behind the manual's nginx, for weeks, and with feeds on other servers."""

import contextlib
import re
import socket
import subprocess
import time

import pytest

from api import Api
from browser import chromium
from servers import WebServer, certificate, ftp_server
from session import Session, sign_in
from smtp import free_port
from test_console_mapping import save
from world import ROOT, csv, offers, wait_until

DAY = 86400


@contextlib.contextmanager
def nginx(folder, port, api):
    pem, server = certificate(folder), re.search(r"(?s)```nginx\n(.*?)```", (ROOT / "docs/api.md").read_text())[1]
    server = re.sub(r"/etc/ssl/\S+\.(pem|key)", str(pem),
                    server.replace("443", f"127.0.0.1:{port}").replace("8080", str(api.port)))
    paths = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {paths} {server} }}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", folder, "-c", "nginx.conf"]) as process:
        try:
            with socket.socket() as probe:
                wait_until(lambda: probe.connect_ex(("127.0.0.1", port)) == 0)
            yield
        finally:
            process.terminate()


def test_a_link_signs_in_through_tls_and_the_cookie_stays_there(site):
    site.deliver(offers(3))
    origin = f"https://127.0.0.1:{(port := free_port())}"
    with Api(site, http=f'public_url = "{origin}"') as api, nginx(site.folder, port, api), chromium() as page:
        page.driver.get(site.token("--role", "editor", "--link"))
        wait_until(lambda: "Needs attention" in page.text())
        cookie, = page.driver.get_cookies()
        assert cookie["secure"] and cookie["httpOnly"]
        for words in ("acme", "Pause…", "Pause it"):
            page.click(words)
        assert page.driver.current_url.startswith(origin) and site.status()["paused"]


def test_a_link_lasts_a_week_and_a_sign_in_thirty_days(site):
    def after(seconds):
        site.set_clock(time.strftime("%F %T", time.gmtime(time.time() + seconds)))
        return Api(site)

    with after(0) as api:
        early, late = (site.token("--role", "viewer", "--link").split("=")[-1] for _ in range(2))
        cookie = Session(api, site.token("--role", "viewer")).cookie.split("=")[1]
    for seconds, link, status in ((7 * DAY - 600, early, 303), (7 * DAY + 600, late, 401)):
        with after(seconds) as api:
            assert sign_in(api, link).status == status
    for seconds, status in ((30 * DAY - 600, 200), (30 * DAY + 600, 303)):
        with after(seconds) as api:
            assert api.http("GET", "/", Cookie=f"pricefeed_token_{api.port}={cookie}").status == status


def test_a_link_can_be_revoked(site):
    with Api(site) as api:
        link = site.token("--role", "viewer", "--link")
        assert "Revoked 1 token" in site.run("token", "revoke", link, status=0).stdout
        assert sign_in(api, link.split("=")[-1]).status == 401
        assert "has been used or has expired" in site.run("token", "revoke", link, status=2).stderr


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_shop_is_added_over_https_and_ftp(site, is_trusted):
    pem = certificate(site.folder)
    site.write("feed.csv", csv(offers(3)))
    with WebServer(pem=pem) as web, ftp_server(site.folder, is_open=True) as port, Api(
            site, f'download.ca_file = "{pem}"' * is_trusted, http='private_feed_hosts = ["127.0.0.1"]') as api:
        admin, url = Session(api, api.admin), web.serve(csv(offers(2)))
        if is_trusted:
            save(admin, "acme", is_new=1, url=url)
            save(admin, "bolt", is_new=1, url=f"ftp://127.0.0.1:{port}/feed.csv")
            assert (len(site.prices()), len(site.prices("bolt"))) == (2, 3)
        else:
            page = admin.post("/mapping", shop="acme", is_new=1, url=url).text
            assert "server_unverified" in page and "[download]" not in page

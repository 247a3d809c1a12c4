import base64
import gzip
import hashlib
import socketserver
import threading
import time
import urllib.request

import asyncssh
import pytest

from servers import PASSWORD, USER, Reply, WebServer, certificate, ftp_server, redirect, sftp_server
from world import csv, offers, verdict

FEED = csv(offers(3))
LOGIN = f'[download]\nusername = "{USER}"\npassword = "{PASSWORD}"\n'
NO_RETRY = "[download]\nretries = 0\n"


def test_a_feed_is_fetched_with_login_and_headers_from_files(site, web):
    site.write("password", PASSWORD + "\n")
    site.write("key", "k3y\r\n")
    site.shop(f'[download]\nusername = "{USER}"\npassword = {{ file = "../password" }}\n'
              'headers = { X-Api-Key = { file = "../key" } }', url=web.serve(FEED))
    assert verdict(site.fetch()) == ("published",)
    headers = web.requests[0].headers
    assert base64.b64decode(headers["Authorization"].split()[1]).decode() == f"{USER}:{PASSWORD}"
    assert headers["X-Api-Key"] == "k3y"


@pytest.mark.parametrize("validator", [{"ETag": '"1"'}, {"Last-Modified": "Mon, 01 Mar 2021 10:00:00 GMT"}])
def test_not_modified_is_unchanged_and_full_asks_without_conditions(site, web, validator):
    site.shop(url=web.serve(Reply(FEED, headers=validator)))
    reports = [site.fetch(), site.fetch(), site.fetch("--full")]
    assert [(report["outcome"], report["offers"]) for report in reports] == [
        ("published", 3), ("unchanged", 3), ("unchanged", 3)]
    assert [request.answered for request in web.requests] == [200, 304, 200]


def test_a_file_served_in_the_second_it_was_written_is_fetched_again(site, web):
    def reply(request):
        request.date_time_string = lambda: "Mon, 01 Mar 2021 10:00:00 GMT"
        Reply(FEED, headers={"Last-Modified": request.date_time_string()})(request)

    site.shop(url=web.serve(reply))
    site.fetch()
    site.fetch()
    assert [request.answered for request in web.requests] == [200, 200]


def test_the_same_body_under_a_new_etag_has_that_etag_sent_next(site, web):
    site.shop(url=web.serve(Reply(FEED, headers={"ETag": '"1"'}), Reply(FEED, headers={"ETag": '"2"'})))
    assert [site.fetch()["outcome"] for _ in range(3)] == ["published", "unchanged", "unchanged"]
    assert [request.headers["If-None-Match"] for request in web.requests] == [None, '"1"', '"2"']


def test_a_new_body_under_a_stuck_etag_is_picked_up_by_a_full_import(site, web):
    stuck = {"ETag": '"1"'}
    site.shop(url=web.serve(Reply(FEED, headers=stuck), Reply(csv(offers(3, price="11.00")), headers=stuck)))
    assert [site.fetch()["outcome"], site.fetch()["outcome"]] == ["published", "unchanged"]
    assert site.fetch("--full")["changed"] == 3


@pytest.mark.parametrize("body, expected", [("id,price\n", ("held", "feed_empty")),
                                            ("id,price\nA,1,2\n", ("rejected", "column_count"))])
def test_a_held_or_rejected_file_stays_so_on_a_304(site, web, body, expected):
    site.shop(url=web.serve(Reply(body, headers={"ETag": '"1"'})))
    first, second = site.fetch(), site.fetch()
    assert verdict(first) == expected and second["reasons"] == first["reasons"]
    assert web.requests[1].answered == 304


def test_edited_settings_import_the_same_bytes_again_despite_an_etag(site, web):
    url = web.serve(Reply(csv(offers(2, rrp="12.10")), headers={"ETag": '"1"'}))
    site.shop(url=url)
    site.fetch()
    site.shop('[fields]\nprice = "rrp"', url=url)
    assert site.fetch()["changed"] == 2
    assert set(site.prices().values()) == {"12.10"}


def test_a_transfer_that_breaks_off_imports_nothing_and_saves_no_etag(site, web):
    longer = csv(offers(4, price="11.00"))
    site.shop(NO_RETRY, url=web.serve(FEED, Reply(longer[:-23], headers={"Content-Length": len(longer), "ETag": '"2"'}),
                                      Reply(longer, headers={"ETag": '"2"'})))
    site.fetch()
    assert verdict(site.fetch()) == ("failed", "download_failed")
    assert set(site.prices().values()) == {"10.00"}
    assert site.fetch()["changed"] == 3


def test_content_encoding_and_charset_are_honoured(site, web):
    body = gzip.compress("id,title,price\nA,Crème,1.00\n".encode("cp1252"))
    site.shop(url=web.serve(Reply(body, headers={"Content-Encoding": "gzip",
                                                 "Content-Type": 'text/csv; charset="Windows-1252"'})))
    site.fetch()
    assert site.column("title") == {"A": "Crème"}


def test_the_same_bytes_under_another_charset_are_read_again(site, web):
    body = b"id,title,price\nA,\xe8,1.00\nB,\xe8,1.00\n"
    site.shop(url=web.serve(*(Reply(body, headers={"Content-Type": f"text/csv; charset=windows-{page}"})
                              for page in (1252, 1250))))
    site.fetch()
    site.fetch()
    assert site.column("title") == {"A": "č", "B": "č"}


@pytest.mark.parametrize("reply, expected, words", [
    (Reply("<!DOCTYPE html>\n<html><body>Log in<br></body>"), ("rejected", "html_page"), "An HTML page, not a feed"),
    (Reply("<html>Are you human?", 403), ("failed", "http_status"), "HTTP 403"),
    (Reply("", 401), ("failed", "login_refused"), "HTTP 401"),
    (Reply("", 304), ("failed", "http_status"), "HTTP 304"),
    (Reply(FEED, 206), ("failed", "http_status"), "HTTP 206"),
])
def test_what_is_no_feed_is_named_and_not_retried(site, web, reply, expected, words):
    site.shop(url=web.serve(reply))
    report = site.fetch()
    assert verdict(report) == expected and words in report["reasons"][0]["message"]
    assert len(web.requests) == 1


def test_retries_are_bounded(site, web):
    site.shop('[download]\nretry_delay = "0s"', url=web.serve(Reply(status=503)))
    assert verdict(site.fetch()) == ("failed", "http_status")
    assert len(web.requests) == 3


def test_retry_after_is_waited_for_unless_it_is_long(site, web):
    site.shop('[download]\nretry_delay = "0s"', url=web.serve(
        Reply(status=429, headers={"Retry-After": 1}), FEED, Reply(status=429, headers={"Retry-After": 3600}), FEED))
    assert verdict(site.fetch()) == ("published",)
    assert web.requests[1].time - web.requests[0].time >= 1
    assert verdict(site.fetch()) == ("failed", "http_status")
    assert len(web.requests) == 3


def test_servers_that_hang_drip_or_never_end_fail_while_others_are_published(site, web):
    def endless(chunk):
        def reply(request):
            request.send_response(200)
            request.end_headers()
            while not web.closing.wait(0.05):
                request.wfile.write(chunk)
        return reply

    site.shop('[download]\nstall_timeout = "1s"', "hangs", web.serve(web.hang, path="/hangs"))
    site.shop('[download]\nstall_timeout = "1s"', "drips", web.serve(endless(b"x"), path="/drips"))
    site.shop('[download]\ntimeout = "2s"', "slow", web.serve(endless(b"x" * 4096), path="/slow"))
    site.shop('[download]\nmax_size = "100KiB"', "endless", web.serve(endless(b"x" * 65536), path="/endless"))
    site.shop(url=web.serve(FEED))
    assert {report["shop"]: verdict(report) for report in site.json("import")} == {
        "acme": ("published",), "endless": ("rejected", "feed_too_large"),
        **dict.fromkeys(["hangs", "drips", "slow"], ("failed", "download_timeout"))}


def test_shops_download_side_by_side_within_the_limit_per_host(site, web):
    pair, active, peaks = threading.Barrier(2, timeout=20), [], []

    def reply(request):
        active.append(request)
        pair.wait()
        time.sleep(0.1)
        peaks.append(len(active))
        active.remove(request)
        Reply(FEED)(request)

    site.configure("[download]\nper_host = 2")
    for number in range(6):
        site.shop(name=f"shop{number}", url=web.serve(reply))
    assert {report["outcome"] for report in site.json("import")} == {"published"}
    assert max(peaks) == 2


def test_the_login_follows_a_redirect_on_the_same_server_only(site, web):
    with WebServer("127.0.0.2") as other:
        web.serve(redirect(other.serve(FEED)), path="/moved")
        url = web.serve(redirect("moved")).replace("//", f"//{USER}:{PASSWORD}@")
        site.shop('[download]\nallow_private = true\nheaders = { X-Key = "k" }', url=url)
        assert verdict(site.fetch()) == ("published",)
        sent = [("Authorization" in request.headers, "X-Key" in request.headers)
                for request in web.requests + other.requests]
        assert sent == [(True, True), (True, True), (False, False)]


def test_a_redirect_to_a_local_address_that_was_not_typed_is_refused(site, web):
    with WebServer("127.0.0.2") as internal:
        site.shop(url=web.serve(redirect(internal.serve(FEED))))
        report = site.fetch()
        assert verdict(report) == ("failed", "address_refused") and "allow_private" in report["reasons"][0]["message"]
        assert internal.requests == []


def test_a_name_that_leads_to_loopback_is_refused_unless_it_is_localhost_or_allowed(site, web):
    url = web.serve(FEED)
    site.shop(url=url.replace("127.0.0.1", "shop.localhost"))
    assert verdict(site.fetch()) == ("failed", "address_refused") and web.requests == []
    site.shop("[download]\nallow_private = true", url=url.replace("127.0.0.1", "shop.localhost"))
    assert verdict(site.fetch()) == ("published",)
    site.shop(url=url.replace("127.0.0.1", "localhost"))
    assert verdict(site.fetch()) == ("unchanged",)


def test_redirects_that_loop_or_leave_http_are_refused(site, web):
    for location in ("/feed", f"file://{site.write('local.csv', FEED)}", f"ftp://127.0.0.1:{web.server_port}/"):
        site.shop(url=web.serve(redirect(location)))
        assert verdict(site.fetch()) == ("failed", "redirect_refused")


def test_a_urls_path_and_query_are_shown_nowhere(site, web):
    site.shop(url=f"{web.origin}/s3cret/feed?key=s3cret".replace("//", "//user:s3cret@"))
    for words in (["import"], ["import", "--json"], ["status", "acme"], ["config"], ["config", "acme", "--json"]):
        done = site.run(*words)
        assert "127.0.0.1" in done.stdout and "s3cret" not in done.stdout + done.stderr
    assert b"s3cret" not in b"".join(path.read_bytes() for path in site.state.glob("pricefeed.db*"))
    assert "s3cret" in site.run("config", "--show-secrets").stdout


def test_a_page_that_quotes_the_request_does_not_bring_the_key_into_the_report(site, web):
    path = "/secretpath/feed?key=letmein"
    site.shop('download.headers.Authorization = "Bearer letmein2"',
              url=web.serve(f"No feed at {path}", f"<error>{path} letmein2 &x</error>", path=path))
    for report in (site.fetch(), site.fetch()):
        assert report["outcome"] == "rejected" and "secretpath" not in str(report) and "etmein" not in str(report)
        assert "2 &x" not in str(report)


def test_https_needs_a_trusted_certificate_for_the_right_host_and_never_steps_down(site, web, tmp_path):
    right, wrong = certificate(tmp_path), certificate(tmp_path, "127.0.0.2")
    with WebServer(pem=right) as server, WebServer(pem=wrong) as impostor:
        site.shop(url=server.serve(FEED))
        assert verdict(site.fetch()) == ("failed", "server_unverified")
        site.shop(f'[download]\nca_file = "{wrong}"', url=impostor.serve(FEED))
        assert verdict(site.fetch()) == ("failed", "server_unverified")
        site.shop(f'[download]\nca_file = "{right}"', url=server.serve(FEED))
        assert verdict(site.fetch()) == ("published",)
        server.serve(redirect(web.serve(FEED)))
        assert verdict(site.fetch()) == ("failed", "redirect_refused")


def test_ftp(site):
    site.write("feed.csv", FEED)
    with ftp_server(site.folder) as port:
        url = f"ftp://127.0.0.1:{port}/feed.csv"
        for settings, address, expected in [
            (LOGIN, url, ("published",)),
            (LOGIN.replace(PASSWORD, "wrong"), url, ("failed", "login_refused")),
            (LOGIN, url + ".old", ("failed", "download_failed")),
            (LOGIN + "ftp_tls = true", url, ("failed", "download_failed")),
        ]:
            site.shop(settings, url=address)
            assert verdict(site.fetch()) == expected


@pytest.mark.parametrize("scheme, settings", [("ftp", "ftp_tls = true\n"), ("ftps", "")])
def test_ftp_over_tls_verifies_the_certificate(site, tmp_path, scheme, settings):
    site.write("feed.csv", FEED)
    pem = certificate(tmp_path)
    with ftp_server(site.folder, pem, implicit=scheme == "ftps") as port:
        url = f"{scheme}://127.0.0.1:{port}/feed.csv"
        site.shop(LOGIN + settings, url=url)
        assert verdict(site.fetch()) == ("failed", "server_unverified")
        site.shop(f'{LOGIN}{settings}ca_file = "{pem}"', url=url)
        assert verdict(site.fetch()) == ("published",)


def test_sftp_sends_its_login_only_to_a_known_host_key(site):
    site.write("feed.csv", FEED)
    key, other, client = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(3))
    with sftp_server(site.folder, key, client) as (port, passwords):
        def fetch(settings, login=LOGIN):
            site.shop(login + settings, url=f"sftp://127.0.0.1:{port}/feed.csv")
            return site.fetch()

        def known_hosts(entry):
            return f'known_hosts = "{site.write("hosts", b"[127.0.0.1]:%d " % port + entry.export_public_key())}"'

        assert f'host_key = "{key.get_fingerprint()}"' in fetch("")["reasons"][0]["message"]
        assert verdict(fetch(f'host_key = "{other.get_fingerprint()}"')) == ("failed", "server_unverified")
        assert verdict(fetch(known_hosts(other))) == ("failed", "server_unverified")
        assert passwords == []
        assert verdict(fetch(f'host_key = "{key.get_fingerprint()}"')) == ("published",)
        assert verdict(fetch(known_hosts(key))) == ("unchanged",)
        assert verdict(fetch(known_hosts(key), LOGIN.replace(PASSWORD, "wrong"))) == ("failed", "login_refused")
        identity = site.write("identity", client.export_private_key())
        assert verdict(fetch(known_hosts(key), f'[download]\nusername = "{USER}"\nssh_key = "{identity}"\n')) == (
            "unchanged",)


@pytest.mark.parametrize("path", ["missing.csv", "/dev/null"])
def test_a_local_path_must_be_a_file(site, path):
    site.shop(url=path)
    assert verdict(site.fetch()) == ("failed", "file_unreadable")


def test_a_restored_older_file_is_fetched_within_an_hour_from_a_server_that_goes_by_dates(site, web):
    def serve(request):
        status = 304 if "If-Modified-Since" in request.headers else 200
        Reply(next(bodies) if status == 200 else "", status, {"Last-Modified": "Mon, 01 Mar 2021 10:00:00 GMT"})(request)

    bodies = iter([FEED, csv(offers(3, price="11.00"))])
    site.shop(url=web.serve(serve))
    outcomes = []
    for clock in ("12:00", "12:30", "12:50", "12:56", "13:30"):
        site.set_clock(f"2027-03-01 {clock}:00")
        outcomes.append(site.fetch()["outcome"])
    assert outcomes == ["published", "unchanged", "unchanged", "published", "unchanged"]
    assert [request.answered for request in web.requests] == [200, 304, 304, 200, 304]


def test_a_cookie_that_is_set_during_a_redirect_goes_back_to_its_server_only(site, web):
    def door(request):
        if request.headers["Cookie"] == "pass=1":
            return redirect(other.serve(FEED))(request)
        Reply(status=302, headers={"Location": "/feed", "Set-Cookie": "pass=1; Path=/"})(request)

    with WebServer("127.0.0.2") as other:
        site.shop("download.allow_private = true", url=web.serve(door))
        assert verdict(site.fetch()) == ("published",) and other.requests[0].headers["Cookie"] is None


@pytest.mark.parametrize("password, expected", [(PASSWORD, ("published",)), ("wrong", ("failed", "login_refused"))])
def test_a_digest_login(site, web, password, expected):
    def md5(*parts):
        return hashlib.md5(":".join(parts).encode()).hexdigest()

    def door(request):
        scheme, _, text = request.headers.get("Authorization", "").partition(" ")
        sent = urllib.request.parse_keqv_list(urllib.request.parse_http_list(text)) if scheme == "Digest" else {}
        if sent and sent["response"] == md5(md5(USER, "feeds", PASSWORD), "n1", sent["nc"], sent["cnonce"], "auth",
                                            md5("GET", "/feed")):
            return Reply(FEED)(request)
        Reply("Log in", 401, {"WWW-Authenticate": 'Digest realm="feeds", nonce="n1", qop="auth"'})(request)

    site.shop(LOGIN.replace(PASSWORD, password), url=web.serve(door))
    assert verdict(site.fetch()) == expected and len(web.requests) <= 4


def test_what_is_not_ascii_in_a_path_or_query_is_percent_encoded(site, web):
    web.serve(FEED, path="/pr%C3%ADs?land=%C3%96sterreich&x=%20")
    web.serve(redirect("/prís?land=Österreich&x=%20".encode().decode("latin-1")), path="/moved?k=%C3%A9")
    for path in ("/prís?land=Österreich&x=%20", "/moved?k=é"):
        site.shop(url=web.origin + path)
        assert site.fetch()["offers"] == 3


def test_an_ftp_server_that_is_busy_is_named_and_tried_again(site):
    class Busy(socketserver.BaseRequestHandler):
        def handle(self):
            visits.append(self)
            self.request.sendall(b"421 Too many connections\r\n")
            self.request.recv(100)

    visits = []
    with socketserver.TCPServer(("127.0.0.1", 0), Busy) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        site.shop(LOGIN + 'retry_delay = "0s"', url=f"ftp://127.0.0.1:{server.server_address[1]}/feed.csv")
        report = site.fetch()
        server.shutdown()
    assert verdict(report) == ("failed", "download_failed") and "FTP 421" in report["reasons"][0]["message"]
    assert len(visits) == 3


@pytest.mark.parametrize("host, client, expected, words", [
    ("ssh-rsa", "ssh-ed25519", ("failed", "download_failed"), "An Ed25519 or ECDSA host key works"),
    ("ssh-ed25519", "ssh-rsa", ("failed", "login_refused"), "An Ed25519 or ECDSA key works"),
    ("ecdsa-sha2-nistp256", "ecdsa-sha2-nistp521", ("published",), ""),
])
def test_sftp_says_which_keys_work_with_a_server_that_refuses_sha1(site, host, client, expected, words):
    site.write("feed.csv", FEED)
    # libssh2 1.10 leaks a few bytes in each ECDSA exchange. Its frames show only to the slow unwinder.
    site.environment["LSAN_OPTIONS"] = (f'suppressions={site.write("leaks", "leak:libssh2.so")}'
                                        ":fast_unwind_on_malloc=0:print_suppressions=0")
    host_key, client_key = (asyncssh.generate_private_key(kind) for kind in (host, client))
    host_pair, = asyncssh.load_keypairs([host_key])
    host_pair.host_key_algorithms = [name for name in host_pair.host_key_algorithms if name != b"ssh-rsa"]
    modern = ["rsa-sha2-256", "rsa-sha2-512", "ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp521"]
    accepted = client_key if client != "ssh-rsa" else host_key
    with sftp_server(site.folder, host_pair, accepted, signature_algs=modern) as (port, _):
        site.shop(f'[download]\nusername = "{USER}"\nhost_key = "{host_key.get_fingerprint()}"\n'
                  f'ssh_key = "{site.write("identity", client_key.export_private_key())}"',
                  url=f"sftp://127.0.0.1:{port}/feed.csv")
        report = site.fetch()
    assert verdict(report) == expected and words in str(report["reasons"])

import json
import resource
import sys

import pytest

from smtp import OPERATOR, Mailbox, free_port
from servers import PASSWORD, USER, Reply, certificate
from service import ALWAYS, Daemon
from world import csv, gtin, offers, wait_until

SHOP = "feeds@acme.example"
CONTACT = f'contact = ["{SHOP}"]\n'


@pytest.fixture
def mailbox(site):
    with Mailbox() as box:
        site.configure(ALWAYS + box.settings)
        yield box


def logging_hook(site):
    """Returns the setting, and a function that gives what the hook has been sent."""
    log = site.write("hook.log", "")
    return f'hook = ["tee", "-a", "{log}"]\n', lambda: [json.loads(line) for line in log.read_text().splitlines()]


def test_a_held_feed_alerts_once_with_a_command_that_works_and_recovers_in_the_same_thread(site, mailbox):
    hook, calls = logging_hook(site)
    site.configure(ALWAYS + mailbox.settings + hook)
    site.deliver(offers(100))
    site.write("acme.feed", csv(offers(50)))
    with Daemon(site) as daemon:
        mail = mailbox.wait_for(1)
        assert mail["Subject"] == "[pricefeed] acme: feed held (size_shrunk, offers_removed)"
        assert "50 of 100 offers" in mail.text and "prices are still online: 100 offers" in mail.text
        daemon.rounds(5)
        command, = (line.split() for line in mail.get_content().splitlines() if " approve acme" in line)
        site.run(*command[1:], status=0)
        recovery = mailbox.wait_for(2)
        wait_until(lambda: len(calls()) == 4)
    assert "recovered" in recovery["Subject"]
    assert recovery["In-Reply-To"] == recovery["References"] == mail["Message-ID"]
    assert [(call["event"], call["shop"], call["code"]) for call in calls()] == [
        (event, "acme", code) for event in ("opened", "resolved") for code in ("size_shrunk", "offers_removed")]


def test_a_flapping_feed_makes_one_mail_until_it_has_been_healthy_for_three_rounds(site, mailbox, web):
    good, bad = csv(offers(3)), "id,price\nA,1,2\n"
    site.shop(url=web.serve(*[good, good, bad] * 300))
    with Daemon(site) as daemon:
        mailbox.wait_for(1)
        daemon.rounds(70)
        assert len(mailbox.mails) == 1
        web.serve(good)
        assert "recovered" in mailbox.wait_for(2)["Subject"]


def test_failed_downloads_alert_after_three_in_a_row_and_name_the_host_only(site, mailbox, web):
    site.shop(url=web.serve(Reply(status=404), Reply(status=404), csv(offers(3)), Reply(status=403), path="/s3cret"))
    with Daemon(site):
        mail = mailbox.wait_for(1)
    assert len(web.requests) >= 6 and "imports in a row have failed. 127.0.0.1 answered with HTTP 403" in mail.text
    assert b"s3cret" not in mail.raw


def test_the_shop_hears_what_it_can_mend_and_its_text_adds_no_header(site, mailbox):
    site.shop(CONTACT)
    site.deliver(offers(3))
    site.write("acme.feed", 'id,title,price\nA,"Crème\rBcc: x@evil.example\r.\r",9"5,1\n')
    with Daemon(site):
        mail = mailbox.wait_for(1, SHOP)
        assert "Line 2, column" in mail.text and 'A,"Crème Bcc' in mail.text and "Quote each value" in mail.text
        assert "still online" in mail.text and "pricefeed " not in mail.text and mail.recipients == [SHOP]
        site.write("acme.feed", csv(offers(3)))
        assert mailbox.wait_for(2, SHOP)["In-Reply-To"] == mail["Message-ID"]
    assert not any("Bcc" in mail or not mail.raw.isascii() for mail in mailbox.mails)


def test_the_shop_hears_nothing_of_the_sites_own_troubles_and_is_not_told_to_approve(site, mailbox):
    site.configure(ALWAYS + mailbox.settings + '[catalog]\nurl = "catalog.csv"')
    site.write("catalog.csv", csv(offers(1, gtin=gtin)))
    site.shop(CONTACT)
    site.write("acme.feed", csv(offers(3)))
    with Daemon(site):
        assert "unmatched_ratio" in mailbox.wait_for(1)["Subject"]
        site.write("acme.feed", "id,price\n")
        mail = mailbox.wait_for(1, SHOP)
    assert "no usable offer" in mail.text and "pprov" not in mail.text


def test_many_shops_in_trouble_make_one_mail_and_so_does_their_recovery(site, mailbox):
    names = [f"shop{number:02}" for number in range(25)]
    for name in names:
        site.shop(name=name)
        site.write(f"{name}.feed", "<html>")
    with Daemon(site):
        mail = mailbox.wait_for(1)
        assert "25 shops need attention" in mail["Subject"] and all(name in mail.text for name in names)
        for name in names:
            site.write(f"{name}.feed", csv(offers(1)))
        recovery = mailbox.wait_for(2)
    assert "25 shops: recovered" in recovery["Subject"] and recovery["In-Reply-To"] == mail["Message-ID"]


def test_a_restart_repeats_no_alert_and_the_digest_comes_once_a_day(site, mailbox):
    site.shop()
    site.write("acme.feed", "<html>")
    for clock, mails in [("01 12:00", 1), ("02 07:00", 1), ("02 08:00", 2), ("02 09:00", 2)]:
        site.set_clock(f"2027-03-{clock}:00")
        with Daemon(site) as daemon:
            daemon.rounds(10)
            mail = mailbox.wait_for(mails)
            wait_until(lambda: site.sql("SELECT * FROM outbox") == [])
    assert "Daily digest" in mail["Subject"] and "acme: feed rejected" in mail.text


def test_a_snoozed_shop_is_quiet_until_the_snooze_ends(site, mailbox):
    for name in ("acme", "other"):
        site.shop(name=name)
        site.write(f"{name}.feed", "<html>")
    site.run("alert", "snooze", "acme", "--for", "2h", status=0)
    site.run("alert", "snooze", "acme", "--until", "soon", status=2)
    with Daemon(site) as daemon:
        assert "other" in mailbox.wait_for(1)["Subject"] and "snoozed" in site.run("status").stdout
        daemon.rounds(5)
        assert len(mailbox.mails) == 1
        site.run("alert", "snooze", "acme", "0s", status=0)
        assert "acme" in mailbox.wait_for(2)["Subject"]


def test_a_frozen_feed_and_offers_about_to_expire_alert(site, mailbox):
    site.set_clock("2027-03-01 12:00:00")
    site.deliver(offers(3), name="paused")
    site.run("pause", "paused")
    site.set_clock("2027-03-20 12:00:00")
    site.deliver(offers(3))
    site.set_clock("2027-03-27 12:01:00")
    with Daemon(site):
        mailbox.wait_for(2)
    frozen, expiring = sorted(mailbox.mails, key=lambda mail: mail["Subject"])
    assert "changed for 7 days" in frozen.text and "3 offers will go offline in 3 days" in expiring.text


def test_invalid_settings_alert_until_they_are_mended(site, mailbox):
    site.deliver(offers(3))
    with Daemon(site) as daemon:
        site.shop("curency = 1")
        daemon.reload()
        assert "acme.toml:2: unknown key curency" in mailbox.wait_for(1).text
        site.shop()
        daemon.reload()
        assert "recovered" in mailbox.wait_for(2)["Subject"]


def test_a_nearly_full_disk_alerts(site, mailbox):
    site.configure(mailbox.settings.replace("min_free = 0", 'min_free = "1000000GiB"'))
    with Daemon(site):
        assert "disk failing" in mailbox.wait_for(1)["Subject"]


def test_a_disk_that_takes_no_write_alerts_once_although_the_outbox_is_on_it(site, mailbox):
    site.deliver(offers(3))
    with Daemon(site) as daemon:
        daemon.rounds(1)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
        mail = mailbox.wait_for(1)
        assert "disk failing" in mail["Subject"]
        daemon.turns(10)
        resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        assert mailbox.wait_for(2)["In-Reply-To"] == mail["Message-ID"]


def test_neither_a_dead_mail_server_nor_a_kill_loses_an_alert(site):
    mailbox = Mailbox()
    site.configure(ALWAYS + mailbox.settings)
    site.shop()
    site.write("acme.feed", "<html>")
    with Daemon(site) as daemon:
        wait_until(lambda: "waits in the outbox" in daemon.log())
        daemon.process.kill()
        daemon.process.wait()
    with Daemon(site) as daemon:
        site.write("acme.feed", csv(offers(1)))
        wait_until(lambda: site.sql("SELECT count(*) FROM outbox") == [(2,)])
        with mailbox:
            mailbox.wait_for(2)
    assert ["recovered" in mail["Subject"] for mail in mailbox.mails] == [False, True]


def test_an_address_that_is_refused_and_a_hook_that_hangs_hold_up_no_other_mail(site, mailbox):
    site.configure(ALWAYS + mailbox.settings.replace('to = [', 'to = ["gone@site.example", ')
                   + 'hook = ["sleep", "100"]\nhook_timeout = "1s"')
    site.shop('contact = "gone@acme.example"')
    site.write("acme.feed", "<html>")
    with Daemon(site) as daemon:
        wait_until(lambda: "RCPT failed" in daemon.log() and "sleep took over 1 second" in daemon.log())
        site.write("acme.feed", csv(offers(1)))
        mailbox.wait_for(2)


def test_a_mail_that_is_refused_holds_up_no_other_shops_alert(site, mailbox):
    site.shop(name="spam")
    site.write("spam.feed", "<html>")
    site.deliver(offers(1))
    with Daemon(site) as daemon:
        wait_until(lambda: "it answered 554" in daemon.log())
        site.write("acme.feed", "<html>")
        assert "acme" in mailbox.wait_for(1)["Subject"]


def test_a_waiting_alert_reaches_an_address_that_was_greylisted_or_is_mended(site, mailbox):
    mailbox.greylisted.add(OPERATOR)
    site.configure(ALWAYS + mailbox.settings.replace("to = [", 'to = ["gone@site.example", '))
    site.shop()
    site.write("acme.feed", "<html>")
    with Daemon(site) as daemon:
        mailbox.wait_for(1)
        site.configure(ALWAYS + mailbox.settings.replace("to = [", 'to = ["boss@site.example", '))
        daemon.reload()
        mailbox.wait_for(1, "boss@site.example")
    assert len(mailbox.mails) == 2


@pytest.mark.parametrize("implicit", [False, True], ids=["STARTTLS", "smtps"])
def test_alert_test_proves_tls_and_the_login(site, tmp_path, implicit):
    pem = certificate(tmp_path)
    login, trust = f'username = "{USER}"\npassword = "{PASSWORD}"\n', f'ca_file = "{pem}"\n'
    with Mailbox(pem, implicit) as mailbox:
        for settings, status in [(login, 1), (login.replace(PASSWORD, "wrong") + trust, 1), (login + trust, 0)]:
            site.configure(mailbox.settings + settings)
            site.run("alert", "test", status=status)
    assert [mail.recipients for mail in mailbox.mails] == [[OPERATOR]]


def test_a_password_is_not_sent_without_tls(site, mailbox):
    site.configure(mailbox.settings + 'username = "a"\npassword = "b"')
    assert "STARTTLS" in site.run("alert", "test", status=1).stdout


@pytest.mark.parametrize("hook, status, words", [
    ([sys.executable, "-c", "import json, sys; assert json.load(sys.stdin)['event'] == 'test'"], 0, "fine"),
    (["false"], 1, "exited with 1"), (["./missing"], 1, "cannot run"), ([], 2, "No alerts are set up")])
def test_alert_test_tries_the_hook(site, hook, status, words):
    site.configure(f"[alert]\nhook = {json.dumps(hook)}")
    done = site.run("alert", "test", status=status)
    assert words in done.stdout + done.stderr


def test_a_hold_after_a_change_of_settings_is_not_mailed_to_the_shop(site, mailbox):
    site.deliver(offers(100))
    site.shop(CONTACT + "[fields]\nprice = { multiply = 100 }")
    with Daemon(site) as daemon:
        mail = mailbox.wait_for(1)
        daemon.rounds(3)
    assert "so the shop is not mailed" in mail.text and "push" not in mail.text and mailbox.to(SHOP) == []


def test_mails_link_to_the_page_and_a_shop_learns_which_site_and_feed_they_are_about(site, mailbox, web):
    site.configure(ALWAYS + mailbox.settings + 'site_name = "Penny Wise"\n'
                   f'[http]\nlisten = "127.0.0.1:{free_port()}"\npublic_url = "https://feeds.site.example"')
    site.shop(CONTACT, url=web.serve(csv(offers(100)), csv(offers(50)), path="/feed?key=hidden123"))
    site.fetch()
    with Daemon(site):
        ours, theirs = mailbox.wait_for(1), mailbox.wait_for(1, SHOP)
    assert "https://feeds.site.example/held?shop=acme" in ours.text and "https://feeds.site.example/" in theirs.text
    assert "Penny Wise" in theirs["Subject"] and "127.0.0.1" in theirs.text and "hidden123" not in theirs.text


def test_a_subject_keeps_its_accents(site, mailbox):
    name = "Železářství u Černého kocoura, Brno-střed"
    site.configure(ALWAYS + mailbox.settings + f'site_name = "{name}"')
    site.shop(CONTACT)
    site.write("acme.feed", "a,b\n1,2\n")
    with Daemon(site):
        mail = mailbox.wait_for(1, SHOP)
    assert name in str(mail["Subject"]) and mail.raw.isascii()

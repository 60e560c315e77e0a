"""The service while its PostgreSQL is stopped, hung, locked or untrusted. Started by `run`."""

import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
import urllib.request
import uuid
from pathlib import Path

URL = os.environ["HOOKGATE_TEST_POSTGRES"]
SCRATCH = Path(os.environ["PG_SCRATCH"])
READ = {"tool": "read", "args": {"path": "notes.md"}}
FETCH = {"tool": "web_fetch", "args": {"url": "https://docs.example/setup"}}
PUSH = {"tool": "exec", "args": {"command": "git push"}}


def pg_ctl(*arguments):
    subprocess.run([*shlex.split(os.environ["PG_CTL"]), *arguments], check=True)


def sql(statement):
    return subprocess.check_output(["psql", "-XAtc", statement, URL], text=True).split()


def eventually(condition):
    for _ in range(300):
        if condition():
            return
        time.sleep(0.2)
    raise AssertionError("it never came true")


class Service:
    def __init__(self, test, url=URL):
        home = tempfile.TemporaryDirectory()
        test.addCleanup(home.cleanup)
        Path(home.name, "hookgate.toml").write_text(f"[store]\nurl = {json.dumps(url)}\n")
        environment = {
            "HOOKGATE_HOME": home.name,
            "HOOKGATE_CACHE": os.environ["HOOKGATE_CACHE"],
            "HOOKGATE_TOKEN": "test",
        }
        command = [os.environ["HOOKGATE_BIN"], "serve", "--http", "127.0.0.1:0"]
        process = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True)
        test.addCleanup(process.communicate)
        test.addCleanup(process.terminate)
        self.address = next(line for line in process.stderr if "serving on" in line).split()[-1]
        self.session = str(uuid.uuid4())

    def request(self, path, body=None):
        request = urllib.request.Request(self.address + path, body, {"Authorization": "Bearer test"})
        with urllib.request.urlopen(request, timeout=60) as response:
            return json.load(response)

    def send(self, hook, **fields):
        event = {"hook": hook, "session": self.session, "model": "gpt-5", **fields}
        return self.request("/v1/hooks", json.dumps(event).encode())

    def call(self, call, **fields):
        return self.send("before_tool_call", **call, **fields)

    def health(self):
        return self.request("/healthz")["status"]


class Outages(unittest.TestCase):
    def assert_degraded(self, service):
        self.assertEqual(service.call(READ, session="idle")["verdict"], "allow")
        asked = service.call(PUSH, session="idle")
        self.assertEqual(asked["verdict"], "ask")
        self.assertIn("PostgreSQL", json.dumps(asked))
        self.assertNotIn("scratch-password", json.dumps(asked))
        stalling = service.send("before_finalize", text="I'll look at the logs and then fix it.")
        self.assertEqual(stalling["verdict"], "allow")
        eventually(lambda: service.health() == "degraded")

    def tainted_service(self):
        service = Service(self)
        service.send("before_prompt_build", text="Read https://docs.example/setup")
        self.assertEqual(service.call(FETCH)["verdict"], "allow")
        return service

    def assert_recovers(self, service):
        eventually(lambda: service.health() == "ok")
        self.assertEqual(service.call(PUSH, session=str(uuid.uuid4()))["verdict"], "allow")
        self.assertEqual(service.call(PUSH)["findings"][0]["plugin"], "content-gate")

    def test_a_stopped_server_gives_degraded_mode_and_the_taint_is_there_afterwards(self):
        service = self.tainted_service()
        pg_ctl("stop", "-m", "immediate")
        try:
            self.assert_degraded(service)
            started_meanwhile = Service(self)
            self.assert_degraded(started_meanwhile)
        finally:
            pg_ctl("start")
        self.assert_recovers(service)
        started_meanwhile.session = service.session
        self.assert_recovers(started_meanwhile)

    def test_a_hung_server_does_the_same(self):
        service = self.tainted_service()
        postmaster = (SCRATCH / "data/postmaster.pid").read_text().split()[0]
        backends = sql("SELECT pid FROM pg_stat_activity WHERE application_name = 'hookgate'")
        processes = [int(pid) for pid in [postmaster, *backends]]
        try:
            for pid in processes:
                os.kill(pid, signal.SIGSTOP)
            self.assert_degraded(service)
        finally:
            for pid in processes:
                os.kill(pid, signal.SIGCONT)
        self.assert_recovers(service)

    def test_a_restart_between_two_events_costs_neither(self):
        service = self.tainted_service()
        pg_ctl("restart", "-m", "fast")
        self.assertEqual(service.call(PUSH)["findings"][0]["plugin"], "content-gate")

    def test_taint_from_an_outage_reaches_another_replica(self):
        first, second = Service(self), Service(self)
        second.session = first.session
        pg_ctl("stop", "-m", "immediate")
        try:
            first.call(FETCH)
        finally:
            pg_ctl("start")
        eventually(lambda: "external_content_gate" in json.dumps(second.call(PUSH)))

    def test_a_database_that_lost_its_tables_is_noticed(self):
        schema = f"lost_{uuid.uuid4().hex}"
        sql(f"CREATE SCHEMA {schema}")
        service = Service(self, f"{URL}?options=-csearch_path%3D{schema}")
        service.call(FETCH)
        sql(f"DROP SCHEMA {schema} CASCADE; CREATE SCHEMA {schema}")
        rules = [finding["rule"] for finding in service.call(PUSH)["findings"]]
        self.assertEqual(rules, ["state-lost", "external_content_gate"])
        self.assertEqual(service.call(PUSH, session="new"), {"verdict": "allow"})

    def test_long_values_and_nul_are_stored(self):
        service = Service(self)
        # Past the size of an index row, even compressed.
        long = os.urandom(3000).hex()
        service.session = f"\0{long}"
        outcomes = [
            service.send("before_prompt_build", run=long, text="Read https://docs.example/setup \0"),
            service.call(FETCH, run=long, call_id=long),
            service.send("after_tool_call", **FETCH, call_id=long, text=f"https://a.example/{long}"),
            service.call(PUSH),
        ]
        self.assertEqual([outcome.get("error") for outcome in outcomes], [None] * 4)
        self.assertEqual(outcomes[-1]["findings"][0]["plugin"], "content-gate")

    def test_tls_checks_the_certificate_and_the_name(self):
        named = URL.replace("127.0.0.1", "localhost")
        trusting = f"?sslmode=verify-full&sslrootcert={SCRATCH}/ca.pem"
        self.assertEqual(Service(self, named + trusting).health(), "ok")
        encrypted = "SELECT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid)"
        self.assertIn("t", sql(f"{encrypted} WHERE application_name = 'hookgate'"))
        for url in [f"{named}?sslmode=require", URL + trusting]:
            self.assertIn("certificate", json.dumps(Service(self, url).call(PUSH)))

    def test_a_self_signed_certificate_is_trusted_only_if_it_is_named(self):
        for setting, file in [("ssl_cert_file", "self.pem"), ("ssl_key_file", "self.key")]:
            sql(f"ALTER SYSTEM SET {setting} = '{SCRATCH / file}'")
        self.addCleanup(pg_ctl, "restart", "-m", "fast")
        self.addCleanup(sql, "ALTER SYSTEM RESET ALL")
        pg_ctl("restart", "-m", "fast")
        named = URL.replace("127.0.0.1", "localhost")
        trusting = f"?sslmode=verify-full&sslrootcert={SCRATCH}/self.pem"
        for url in [named + trusting, f"{URL}?sslmode=prefer", f"{URL}?sslmode=allow&gssencmode=disable"]:
            self.assertEqual(Service(self, url).health(), "ok", url)
        for url in [URL + trusting, f"{named}?sslmode=require", f"{named}?sslrootcert={SCRATCH}/ca.pem"]:
            self.assertIn("sslrootcert", Service(self, url).call(PUSH)["reason"], url)

    def test_a_client_certificate_logs_in(self):
        sql("CREATE ROLE certified LOGIN SUPERUSER")
        url = f"postgres://certified@localhost{URL.split('@127.0.0.1')[1]}?sslrootcert={SCRATCH}/ca.pem"
        certified = f"{url}&sslcert={SCRATCH}/client.pem&sslkey={SCRATCH}/"
        self.assertEqual(Service(self, certified + "client.key").health(), "ok")
        self.assertIn("client certificate", Service(self, url).call(PUSH)["reason"])
        self.assertIn("sslkey", Service(self, certified + "self.key").call(PUSH)["reason"])


if __name__ == "__main__":
    unittest.main()

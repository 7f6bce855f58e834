"""Reading a pool through a loopback mock of htcondor-restd, which gives its recorded replies."""

import contextlib
import http.server
import json
import ssl
import subprocess
import threading
import urllib.parse

from harness import QUOTA_EDIT, main

TOKEN = "a-secret-token"


def project(body, projection):
    keep = projection.lower().split(",")
    ads = [{name: value for name, value in item["classad"].items() if name in keep} for item in json.loads(body)]
    return json.dumps([{"classad": ad} for ad in ads]).encode()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.seen.append((self.path, self.headers["Authorization"]))
        url = urllib.parse.urlsplit(self.path)
        arguments = dict(urllib.parse.parse_qsl(url.query))
        name = arguments.get("query") or url.path.split("/")[2]
        body = server.pool.read(f"rest/{name}.json").encode()
        fault = server.faults.get(name, 200)
        if "projection" in arguments:
            body, fault = project(body, arguments["projection"]), server.faults.get("projection", fault)
        status = fault if isinstance(fault, int) else 200
        if status != 200:
            body = json.dumps({"message": f"no luck {self.headers['Authorization'] or 'today'}"}).encode()
        self.send_response(status)
        self.send_header("Location", "/v1/moved")
        if fault != "cut quietly":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.write(body if isinstance(fault, int) else body[: body.rfind(b', {"classad"')])

    def log_message(self, *_):
        pass


def serve(pool, certificate=None):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pool, server.faults, server.seen = pool, {}, []
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    pool.options = ["--url", f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}/"]
    return server


def make_certificate(path, name):
    words = f"openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=mock -addext subjectAltName={name}".split()
    subprocess.run([*words, "-keyout", f"{path}.key", "-out", path], check=True, capture_output=True)
    path.write_text(path.read_text() + path.with_name(f"{path.name}.key").read_text())
    return path


def test_the_plan_is_the_one_that_the_tools_give(pool):
    expected = pool.run(*QUOTA_EDIT, "plan")
    serve(pool)
    plan = pool.run(*QUOTA_EDIT, "plan")
    assert (plan["evictions"], plan["starts"]) == (expected["evictions"], expected["starts"]) == (2, 2)
    assert any("PREEMPT and SUSPEND are taken to be false" in line for line in plan["assumptions"])
    assert (len(pool.run("slots")), len(pool.run("jobs"))) == (4, 8)
    pool.options.append("--allow-apply")
    pool.refuses("read-only", *QUOTA_EDIT, "apply --yes")


def test_each_http_error_is_reported(pool):
    server = serve(pool)
    for status in (400, 404, 500, 503):
        server.faults = {"startd": status}
        pool.refuses(f"/v1/status?query=startd: HTTP {status}: no luck today", "slots")
        server.faults = {"jobs": status}
        assert any(
            f"HTTP {status}" in line and "cm.example.org did not" in line for line in pool.run("plan")["assumptions"]
        )


def test_a_cut_off_body_is_never_taken_for_whole(pool):
    server = serve(pool)
    for fault, message in (("cut", "query=startd: "), ("cut quietly", "cut off")):
        server.faults = {"startd": fault}
        pool.refuses(message, "slots")
    server.faults = {}
    pool.write("rest/startd.json", "<html>Sign in</html>")
    pool.refuses("not a list of ads", "slots")


def test_one_bad_ad_is_skipped_counted_and_named(pool):
    serve(pool)
    jobs = sorted(json.loads(pool.read("rest/jobs.json")), key=lambda job: -job["classad"]["jobstatus"])
    first, last = ({"wish": "BAD"} | jobs[6]["classad"]), (jobs[6]["classad"] | {"wish": "BAD"})
    values = [r'"\/Expr(1 +)\/"', "NaN", "[" * 5000 + "]" * 5000, f'"{"x" * (9 << 20)}"']
    for ad, value in [(first, value) for value in values] + [(last, values[0])]:
        text = json.dumps([*jobs[:6], {"jobid": 'a "classad" {', "classad": ad}, jobs[7]])
        pool.write("rest/jobs.json", text.replace('"BAD"', value))
        rows, plan = map(json.loads, pool.attempt("jobs", "plan").stdout.splitlines())
        name = f"cm.example.org#{ad['clusterid']}.{ad['procid']}"
        assert any(line.startswith(f"Skipped 1 bad job ad: {name} (") for line in plan["assumptions"]), value[:20]
        assert len(rows) == 7


def test_truncation_and_redaction_are_noticed(pool):
    serve(pool)
    jobs = json.loads(pool.read("rest/jobs.json"))[:6]
    for job in jobs:
        job["classad"]["project"] = job["classad"]["imagesize"] = "<REDACTED>"
    pool.write("rest/jobs.json", json.dumps(jobs))
    said = " ".join(pool.run("plan")["assumptions"]).lower()
    assert "gave 6 jobs of the schedd cm.example.org, whose submitter ads count 8" in said
    assert "policy reads imagesize, whose values the source withholds" in said
    pool.refuses("was left out", 'set RANK = Project == "x"')


def serve_with_short_cycles(pool):
    pool.write("rest/config.json", json.dumps(json.loads(pool.read("rest/config.json")) | {"negotiator_interval": "1"}))
    return serve(pool)


def job_queries(server):
    return ["projected" if "?projection=" in path else "whole" for path, _ in server.seen if "/jobs/" in path]


def test_refreshes_are_projected_and_edits_get_whole_ads(pool):
    server = serve_with_short_cycles(pool)
    assert pool.run("score --wait", *QUOTA_EDIT, "plan")["costs"]["evictions"] == 2
    first, *refreshes, last = job_queries(server)
    assert (first, set(refreshes), last) == ("whole", {"projected"}, "whole")
    assert any("query=startd&projection=" in path for path, _ in server.seen)


def test_a_projection_does_not_hide_what_is_redacted(pool):
    serve_with_short_cycles(pool)
    pool.edit("rest/jobs.json", '"of bob"', '"<REDACTED>"')
    pool.refuses("was left out", "score --wait", "jobs --where 'Project == 1'")


def test_a_server_that_refuses_long_urls_is_asked_for_whole_ads(pool):
    server = serve_with_short_cycles(pool)
    server.faults = {"projection": 414}
    assert len(pool.run("score --wait", "jobs")) == 8
    assert job_queries(server)[:3] == ["whole", "projected", "whole"]


def test_a_forecast_says_that_there_is_no_history(pool):
    serve(pool)
    assert any("no history, since htcondor-restd" in line for line in pool.run("forecast 10m")["model"])


def test_the_certificate_is_verified(pool):
    serve(pool, make_certificate(pool.folder / "good.pem", "IP:127.0.0.1"))
    pool.refuses("certificate", "slots")
    pool.environment["EYRIE_CA_FILE"] = "good.pem"
    assert len(pool.run("slots")) == 4
    server = serve(pool, make_certificate(pool.folder / "other.pem", "DNS:other.example"))
    pool.environment["EYRIE_CA_FILE"] = "other.pem"
    pool.refuses("certificate", "slots")
    assert not server.seen


def test_a_token_goes_to_its_host_and_nowhere_else(pool):
    server = serve(pool)
    pool.write("token", f"{TOKEN}\r\n")
    pool.environment["EYRIE_TOKEN_FILE"] = "token"
    server.faults = {"jobs": 401, "accounting": 302}
    done = pool.attempt("capture saved", "plan")
    assert "HTTP 401" in done.stderr and "HTTP 302" in done.stderr and done.returncode == 0
    assert {header for _, header in server.seen} == {f"Bearer {TOKEN}"}
    assert not any("moved" in path for path, _ in server.seen)
    saved = "".join(path.read_text() for path in (pool.folder / "saved").rglob("*.*"))
    assert TOKEN not in done.stdout + done.stderr + saved
    pool.write("token", "a\nX-Other: b")
    pool.refuses("one word", "slots")


def test_a_url_that_is_unfit_is_refused_before_any_request(pool):
    server = serve(pool)
    port = server.server_port
    for url, message in ((f"ftp://127.0.0.1:{port}", "starts with"), (f"http://a:b@127.0.0.1:{port}", "no user")):
        pool.options = ["--url", url]
        pool.refuses(message, "slots")
    assert not server.seen


main(globals())

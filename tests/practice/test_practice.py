import io
import shutil
import subprocess
import sys
import zipfile
from collections import Counter

import pytest
from playwright.sync_api import expect, sync_playwright

from autograder.bank.catalogue import catalogue
from autograder.bank.folders import Bank, builtin_root
from autograder.practice.app import make_app
from autograder.practice.coach import Coach, variant
from autograder.records.values import decode

BANK, BAYES = Bank(builtin_root()), "probability/bayes_alarm"
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


def key_of(part, seed=5):
    return str(decode(variant(BANK, BAYES, seed)[1].parts[part].answer))


@pytest.fixture
def coach():
    return Coach(BANK, catalogue(BANK))


@pytest.fixture
def address(tmp_path):
    command = [sys.executable, "-m", "autograder", "practice", "--no-browser"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        yield server.stdout.readline().split()[-1]
        server.terminate()


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_a_student_answers_wrongly_then_rightly_by_keyboard_on_a_phone(address):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page(viewport={"width": 360, "height": 700})
        requested = []
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{address}problem/5/{BAYES}")
        first, third = page.locator("form").nth(0), page.locator("form").nth(2)
        page.keyboard.press("Tab")
        page.keyboard.type("0.987\n")
        expect(first.locator(".outcome")).to_have_text("Wrong")
        page.keyboard.press("Control+A")
        page.keyboard.type(f"{key_of('evidence')}\n")
        expect(first.locator(".outcome")).to_have_text("Correct")
        for _ in range(4):
            page.keyboard.press("Tab")
        page.keyboard.type("s/p")
        expect(third.locator("[role=status] mfrac")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert all(url.startswith(address) for url in requested)
        browser.close()


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.test"}, {"Origin": "http://other.test"}, {"Sec-Fetch-Site": "cross-site"}],
)
def test_other_sites_are_refused(coach, headers):
    client = make_app(coach).test_client()
    assert client.get("/").status_code == 200
    assert client.get("/", headers=headers).status_code in (400, 403)


def test_typed_text_stays_text_and_bad_requests_are_refused(coach):
    client = make_app(coach).test_client()
    sent = {"part": "general", "answers": {"general": "<script>alert(1)</script>"}}
    assert b"<script>" not in client.post(f"/mark/5/{BAYES}", json=sent).data
    assert client.post(f"/mark/5/{BAYES}", json={"part": 1}).status_code == 400
    assert client.post("/mark/5/../secrets", json=sent).status_code == 404


def test_what_was_wrong_comes_back_until_it_is_right(coach):
    coach._random.seed(0)
    coach.mark(BAYES, 5, "evidence", {"evidence": "0.987"})
    coach.mark(BAYES, 5, "evidence", {"evidence": key_of("evidence")})
    assert Counter(coach.pick("probability")[0] for _ in range(200)).most_common(1)[0][0] == BAYES
    coach.mark(BAYES, 6, "evidence", {"evidence": key_of("evidence", 6)})
    assert not coach.missed[BAYES]


def test_code_is_practised_as_a_handout_that_names_mistakes(coach, tmp_path):
    response = make_app(coach).test_client().get("/handout/1/optimization/gradient_step")
    zipfile.ZipFile(io.BytesIO(response.data)).extractall(tmp_path)
    folder = tmp_path / "gradient_step"
    (folder / "practice.py").write_text("def gradient(X, y, w): return X.T @ (y - X @ w)")
    done = subprocess.run([sys.executable, "check.py"], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, "opposite sign" in done.stdout) == (1, True)

"""Masking, on text as tools print it. Every credential is made up."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import pytest

from aioson.text.secrets import mask
from aioson.text.titles import default_id
from tests.text.corpus import CREDENTIALS, LOOK_ALIKES, TOKENS, drawn

ROOT = Path(__file__).parents[2]


def leaks(text, secret):
    masked = mask(text)
    return any(secret[start : start + 6] in masked for start in range(len(secret) - 5))


def changed(lines):
    return [line for line in lines if mask(line) != line]


def run(script):
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_the_corpus_is_masked_and_its_look_alikes_are_not():
    assert min(len(CREDENTIALS), len(LOOK_ALIKES)) >= 100
    missed = [text for text, secret in CREDENTIALS if leaks(text, secret)]
    assert len(missed) <= 0.05 * len(CREDENTIALS), missed
    assert len(changed(LOOK_ALIKES)) <= 0.01 * len(LOOK_ALIKES)
    assert changed(mask(text) for text, _ in CREDENTIALS) == []


@pytest.mark.parametrize(
    "template",
    [
        "SECRET_KEY=§", '"clientSecret": "§"', "Host=db; Password=§;", "curl -u name:§ https://a.test",
        "https://a.test/?token=§", "https://a.test/?a=1&sig=§&b=2", "//r.test/:_authToken=§",
        r"{\"token\":\"§\"}", "\x1b[1mtoken\x1b[0m: \x1b[32m§\x1b[0m", "a%3Ftoken%3D§",
    ],
)  # fmt: skip
def test_the_key_stays_and_the_value_goes(template):
    assert mask(template.replace("§", "9f8e7d6c" + "5b4a3928")) == template.replace("§", "[masked]")


def test_a_short_password_given_to_curl():
    assert mask("curl -u name:pw") == "curl -u name:[masked]"


@pytest.mark.parametrize("prefix", ["gsk_", "xai-", "hvs."])
@pytest.mark.parametrize("template", ["§", "\x1b[31m§\x1b[0m", r"\"§\"", "“§”", "**§**", "_§_"])
def test_a_token_goes_and_its_wrapping_stays(prefix, template):
    assert mask(template.replace("§", prefix + drawn(40))) == template.replace("§", "[masked]")


@pytest.mark.parametrize(
    "text",
    [
        '{"home":"https://a.test","mail":"x@a.test"}', "docker://python:3@sha256:ab12", "cd a;pwd=$(pwd)",
        "TOKEN=$CI_TOKEN", "Password: must be hashed", "password-reset", "token-refresh-2027",
        "dev/project/2027-01-04", "mcp-123e4567-e89b-12d3-a456-426614174000",
    ],
)  # fmt: skip
def test_ordinary_text_is_stored_as_typed(text):
    assert mask(text) == text


def test_a_known_shape_is_masked_in_any_wrapping():
    chance = random.Random(2)
    colours = ["\x1b[1;31m", "\x1b[m\x1b[K", r"\x1b[0m", r"\u001b[32m", r"\033[1m"]
    wrappings = ["§", '"§"', "‘§’", "**§**", "`§`", "_§_", "<code>§</code>", "> §", "&quot;§&quot;"]
    escapes = [str, json.dumps, lambda it: json.dumps(json.dumps(it)), lambda it: it.replace("_", r"\_")]  # fmt: skip
    for _ in range(2000):
        token = chance.choice(TOKENS)
        cut = chance.randrange(len(token) + 1)
        text = token[:cut] + chance.choice(["", *colours]) + token[cut:]
        for wrapping in chance.sample(wrappings, 2):
            text = wrapping.replace("§", text)
        text = chance.choice(escapes)(f"got {chance.choice(colours)}{text} back")
        for given in text, quote(f"a={token} b"):
            assert not leaks(given, token[-16:]), given
            assert mask(mask(given)) == mask(given)


def test_our_own_pages_are_left_alone():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        assert changed(page.read_text(encoding="utf-8").splitlines()) == []


@pytest.mark.skipif("AIOSON_SAMPLES" not in os.environ, reason="needs AIOSON_SAMPLES")
def test_sample_lessons_are_left_alone():
    files = list(Path(os.environ["AIOSON_SAMPLES"], "lessons").glob("*.jsonl"))
    assert files
    for file in files:
        assert changed(file.read_text(encoding="utf-8").splitlines()) == []


def test_prose_compiles_no_pattern():
    run("""
import re
from aioson.text.secrets import mask
re._compile = None
mask("The user's password, the token and the key are secret, see password-reset")
""")


def test_floods_end():
    pytest.importorskip("resource")
    run(r"""
import resource
from aioson.text.secrets import mask
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for cue in "token=$", "password='", "://a:@", "eyJ-", "sk-", "\\", "curl -u ", "cookie:a=", "\x1b[":
    mask(cue * 20_000)
mask("token=" + "v1-" * 60 + "!")
""")


@pytest.mark.parametrize(
    ("title", "password"),
    [
        ("Staging password is hunter2", "hunter2"), ("Use password s3cr3t for the db", "s3cr3t"),
        ("A senha é abc123", "abc123"), ("The admin password is opensesame", "opensesame"),
        ("The password for the staging db is swordfish", "swordfish"), ("Senha do banco: abacaxi", "abacaxi"),
        ("Log in with password letmein", "letmein"), ("swordfish is the admin password", "swordfish"),
        ("Password 'letmein' works locally", "letmein"), ("Set password=letmein first", "letmein"),
    ],
)  # fmt: skip
def test_a_password_stays_out_of_the_id(title, password):
    assert password not in default_id(title)


@pytest.mark.parametrize(
    "title",
    [
        "Hash the password before saving", "Password reset tokens expire", "The password is required",
        "Hash each password with argon2", "The password is never logged", "Use a password manager",
    ],
)  # fmt: skip
def test_a_title_about_passwords_keeps_its_id(title):
    assert default_id(title) == title.lower().replace(" ", "-")

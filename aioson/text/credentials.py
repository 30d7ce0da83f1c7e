"""Credentials that their shape, or the syntax around them, gives away."""

import re
from collections.abc import Iterator

from aioson.text.assignments import is_literal

_ALNUM, _URLSAFE = "[A-Za-z0-9]", r"[\w-]"
_UNBROKEN = rf"(?={_URLSAFE}{{0,30}}{_ALNUM}{{20}}){_URLSAFE}{{20,}}"  # unlike a kebab-case name
_MIXED = rf"(?={_URLSAFE}{{0,40}}[A-Z]){_URLSAFE}{{20,}}"  # unlike a name in lower case
# The prefixes of a provider's tokens, and what follows them.
_TOKENS = {
    "AKIA ASIA ABIA ACCA": rf"[A-Z0-9]{{16}}(?!{_ALNUM})",  # AWS
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "glpat- gldt- glrt- glptt- glcbt-": r"[\w-]{20,}(?:\.\w+)*",  # GitLab
    "xoxa- xoxb- xoxc- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{10,}",  # Slack
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-": r"[\w-]{20,}",  # Anthropic, OpenAI
    "sk- xai- pplx- gsk_ tvly- lsv2_ pcsk_ glsa_ sbp_ napi_ rubygems_ xkeysib-": _UNBROKEN,
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": _ALNUM + "{16,}",  # Stripe
    "AIza ya29. GOCSPX- pypi-AgE": r"[\w-]{20,}(?:\.[\w-]{20,})*",  # Google, PyPI
    "npm_ hf_ r8_ AGE-SECRET-KEY- lin_api_ ntn_ pul- dp.pt. rnd_ bkua_": _ALNUM + "{28,}",
    "dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_": _ALNUM + "{30,}",
    "hvs. hvb. hvr.": rf"(?={_URLSAFE}{{0,40}}[A-Z0-9]){_URLSAFE}{{20,}}",  # Vault
    "dckr_pat_ nvapi- figd_ sq0atp- sq0csp- NRAK- PMAK- sb_secret_ tskey- nfp_ pscale_": _MIXED,
    "ATATT3 sntrys_ sntryu_ glc_ fm2_ ops_eyJ": r"(?=\w{0,40}\d)[\w+/=-]{40,}",
    "dapi": "[0-9a-f]{32}",  # Databricks
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    "eyJ": r"(?<!\w[-_]eyJ)[\w-]{8,4000}+\.eyJ[\w-]{8,}+\.[\w-]*",  # JWT
}
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key that was pasted without its last line is masked as far as its base64 goes.
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_LABEL}(?:(?=[^-]{{0,200}}?(?:Proc-|{_ALNUM}{{6}}))"
    rf"(?:(?!-----).)*+-----END {_KEY_LABEL}"
    r"|(?:[\s>#|\"',]*+(?:(?:Proc-Type|DEK-Info): [\w,-]+|[A-Za-z0-9+/=]{16,}))+)"
)
_PORT = r"\d{1,5}[/?,;)\"']"
_DIGEST = r"sha(?:1|256|384|512):"
_USER = r"://(?!git@)[^\s:/?#\[\"<>]{0,200}:"
_ARGUMENT = r"""["']?((?<=")[^"\n]{1,200}(?=")|(?<=')[^'\n]{1,200}(?=')|[^\s"'`]{1,200})"""
_COMMAND = r"\b[^\n|;&]{0,200}? "
_HEADER = r"[\"'\]]{0,2} {0,3}[:=,]? {0,3}[\"'`]?"
_OPAQUE = r"(?=[\w.~+/-]{0,60}(?:\d|[a-z][A-Z]\w?[a-z]?[A-Z]))[\w.~+/=-]{15,}[\w=]"
# Groups of lower-case cues, one of each of which any match holds, and a pattern with one group.
_SHAPES = {
    ("-----begin",): f"({_PRIVATE_KEY})",
    ("://", "@"): rf"{_USER}(?!{_PORT})([^\s\"<>]{{1,500}})@(?!{_DIGEST})[\w\[]",
    ("//", "@"): r"https?://([0-9a-f]{32,64})@\w",  # a Sentry DSN, or a token as the user
    ("authorization",): rf"(?i:authorization{_HEADER}(?:bearer|token|bot|api-?key)) "
    r"(?![a-z]+(?:[-_][a-z]+)+\b)([\w.~+/=|:-]{15,}[\w=])",
    ("authorization", "basic"): rf"(?i:authorization{_HEADER}basic) "
    r"(?![A-Z]?[a-z]+\b)([A-Za-z0-9+/]{8,}=*)",
    ("bearer",): rf"\b[Bb]earer ({_OPAQUE})",
    ("hooks.slack.com",): r"hooks\.slack\.com/(?:services|workflows|triggers)/([A-Za-z0-9/]{20,})",
    ("/api/webhooks/",): r"discord(?:app)?\.com/api/webhooks/\d+/([\w-]{30,})",
    ("incomingwebhook/",): r"IncomingWebhook/([\w/-]{30,})",
    ("hooks.zapier.com",): r"hooks\.zapier\.com/hooks/catch/(\d+/\w{5,})",
    (":aa",): r"(?<!\d)(\d{8,10}:AA[\w-]{30,})",  # Telegram
    (".atlasv1.",): rf"({_ALNUM}{{14}}\.atlasv1\.[\w=-]{{40,}})",  # Terraform
    ("curl", " -"): rf"curl{_COMMAND}(?:-[a-zA-Z]{{0,4}}u ?|--(?:proxy-)?user[ =])"
    rf"[\"']?[^\s:\"']{{1,100}}:{_ARGUMENT}",
    (
        "mysql|mariadb",
        " -p",
    ): rf"(?:mysql|mariadb)\w{{0,10}}{_COMMAND}-p(?![\d:]+:|\w+\.){_ARGUMENT}",
    ("mongo", " -p "): rf"mongo(?:sh|dump|restore){_COMMAND}-p {_ARGUMENT}",
    ("sqlcmd",): rf"sqlcmd{_COMMAND}-P ?{_ARGUMENT}",
    ("--password-stdin",): rf"echo (?:-n )?{_ARGUMENT}[\"']? ?\|[^\n|]{{1,200}}--password-stdin",
    ("secret set",): rf"gh secret set{_COMMAND}(?:--body|-b)[ =]{_ARGUMENT}",
    ("env |setx |define(", "_key|_token|_secret|_password"): r"(?:ENV |setx |define\(.)"
    rf"\w{{1,60}}_(?:KEY|TOKEN|SECRET|PASSWORD)(?:.,)? [\"']?({_OPAQUE})",
    ("key is|token is|secret is",): rf"(?i:(?:(?:api|secret) key|token|secret) is):? `?({_OPAQUE})",
    ("sshpass",): rf"sshpass -p ?{_ARGUMENT}",
    (
        "login ",
        " -p ",
    ): rf"(?:docker|podman|az|oc|registry) login\b[^\n|;&]{{0,200}}? -p {_ARGUMENT}",
    ("redis-cli",): rf"redis-cli{_COMMAND}-a {_ARGUMENT}",
    ("machine |default", "login", "password"): r"(?:machine \S{1,200}|(?m:^)default)\s{1,20}"
    r"login \S{1,200}\s{1,20}password (\S+)",  # .netrc
    ("identified ", " by '"): r"(?:IDENTIFIED|' identified) (?i:(?:with \w{1,40} )?by) '([^'\n]+)'",
    ("password '",): r"(?i:(?:user|role) \S{1,80} (?:(?:with|login|encrypted) ){0,3}password) "
    r"'([^'\n]{1,200})'",
}


# Most texts have none of these, and a briefing has a hundred texts.
_PREFIXES = " ".join(_TOKENS).split()
_FIRST_CUES = "|".join(groups[0] for groups in _SHAPES).split("|")


def tokens(text: str) -> Iterator[tuple[int, int]]:
    for prefixes, rest in _TOKENS.items() if any(map(text.__contains__, _PREFIXES)) else ():
        if found := [re.escape(prefix) for prefix in prefixes.split() if prefix in text]:
            # An underscore at the end is more likely Markdown's than the token's.
            token = f"(?<!{_ALNUM})(?:{'|'.join(found)}){rest}(?<!_)"
            yield from (match.span() for match in re.finditer(token, text, re.ASCII))


def spans(text: str) -> Iterator[tuple[int, int]]:
    yield from tokens(text)
    lower = text.lower()
    for groups, pattern in _SHAPES.items() if any(map(lower.__contains__, _FIRST_CUES)) else ():
        if all(any(cue in lower for cue in cues.split("|")) for cues in groups):
            for match in re.finditer(pattern, text, re.ASCII | re.DOTALL):
                if match[1].startswith("-----") or is_literal(match[1]):
                    yield match.span(1)

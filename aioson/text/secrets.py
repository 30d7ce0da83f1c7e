"""Masks well-known credential shapes. Nothing is guessed from entropy, so hashes survive."""

import re

MASK = "[masked]"
PLACEHOLDER = "[redacted]"

# The prefixes of a provider's tokens, and what follows them.
_TOKENS = {
    "AKIA ASIA ABIA ACCA": r"[A-Z0-9]{16}\b",  # AWS
    "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_": r"\w{20,}",
    "glpat- gldt- glrt- glptt-": r"[\w-]{20,}(?:\.\w+)*",  # GitLab
    "xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-": r"\d[A-Za-z0-9-]{10,}",  # Slack
    "sk-ant- sk-proj- sk-svcacct- sk-admin- sk-or-v1-": r"[\w-]{20,}",  # Anthropic, OpenAI
    "sk-": r"(?=[\w-]{0,30}[A-Za-z0-9]{20})[\w-]{20,}",
    "sk_live_ sk_test_ rk_live_ rk_test_ whsec_": r"[A-Za-z0-9]{16,}",  # Stripe
    "AIza ya29. GOCSPX- pypi-AgE": r"[\w-]{20,}",  # Google, PyPI
    "npm_ hf_ AGE-SECRET-KEY-": r"[A-Za-z0-9]{30,}",
    "dop_v1_ doo_v1_ dor_v1_ shpat_ shpca_ shppa_ shpss_": r"[A-Za-z0-9]{30,}",
    "SG.": r"[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    "eyJ": r"(?<!-eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",  # JWT
}
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key that was pasted without its last line is masked as far as its base64 goes.
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_LABEL}(?:(?:(?!-----).)*+-----END {_KEY_LABEL}"
    r"|(?:(?:\s|\\n)*+(?:(?:Proc-Type|DEK-Info): [\w,-]+|[A-Za-z0-9+/=]{16,}))+)"
)
_PORT = r"\d{1,5}[/?,;)\"']"
_PLACEHOLDER = r"(?:\$\{|\$[A-Z_]+\b|<|\{|\*{3}|\[masked\]|\[redacted\])"
_COLON = r"[\"']?:\s{0,3}[\"']?"
_PARAMETERS = "password= passwd= pwd= client_secret= access_token= api_key= apikey="
# Lower-case cues, one of which any match holds, and a pattern whose first group stays.
_SHAPES = {
    "-----begin": f"(){_PRIVATE_KEY}",
    "://": rf"(://(?!git@)[^\s:/?#\[]{{0,200}}:)(?!{_PLACEHOLDER}|{_PORT})\S{{1,500}}(?=@[\w\[])",
    _PARAMETERS: rf"([?&;](?i:{_PARAMETERS.replace(' ', '|')}))(?!{_PLACEHOLDER})[^\s&;\"']{{4,}}",
    "aws": r"((?i:aws_?secret_?access_?key)[\"']?\s{0,3}[=:]\s{0,3}[\"']?)[A-Za-z0-9/+]{40}",
    "authorization": rf"((?i:authorization{_COLON}(?:bearer|token)) )[\w.~+/=-]{{16,}}",
    "basic": rf"((?i:authorization{_COLON}basic) )(?![a-z]+\b)[A-Za-z0-9+/]{{8,}}=*",
    "x-api-key x-auth-token": rf"((?i:x-api-key|x-auth-token){_COLON})[\w.~+/=-]{{16,}}",
    "accountkey=": r"(AccountKey=)[A-Za-z0-9+/]{40,}=*",
    "hooks.slack.com": r"(hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}",
} | {
    prefixes.lower(): f"(){_WORD_START}(?:{prefixes.replace('.', '[.]').replace(' ', '|')}){rest}"
    for prefixes, rest in _TOKENS.items()
}


def mask(text: str) -> str:
    """Only a pattern whose cue is there is compiled: all of them take longer than a search."""
    lower = text.lower()
    for cues, pattern in _SHAPES.items():
        if any(map(lower.__contains__, cues.split())):
            text = re.sub(pattern, rf"\1{MASK}", text, flags=re.ASCII | re.DOTALL)
    return text


def stands_for(redacted: str, text: str) -> bool:
    """Whether a redaction could have made `redacted` of `text`."""
    from fnmatch import fnmatchcase
    from glob import escape

    parts = redacted.split(PLACEHOLDER)
    return len(parts) > 1 and fnmatchcase(text, "?*".join(map(escape, parts)))

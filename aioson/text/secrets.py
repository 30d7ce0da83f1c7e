"""Masks well-known credential shapes. Nothing is guessed from entropy, so hashes survive."""

import re
from functools import cache

MASK = "[masked]"
PLACEHOLDER = "[redacted]"

_SHORTEST_TOKEN = 16
_TOKENS = (
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{20,}",  # GitHub
    r"github_pat_\w{20,}",
    r"gl(?:pat|dt|rt|ptt)-[\w-]{20,}(?:\.\w+)*",  # GitLab
    r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{10,}",  # Slack
    r"(?<=hooks\.slack\.com/services/)[A-Za-z0-9/]{20,}",
    r"sk-(?:ant-[a-z]+\d\d|proj|svcacct|admin|or-v1)-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter
    r"sk-(?=[\w-]{0,30}[A-Za-z0-9]{20})[\w-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",  # Stripe
    r"whsec_[A-Za-z0-9]{24,}",
    r"AIza[\w-]{35,}",  # Google
    r"ya29\.[\w-]{20,}",
    r"GOCSPX-[\w-]{20,}",
    r"npm_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    r"hf_[A-Za-z0-9]{30,}",  # Hugging Face
    r"SG\.[\w-]{16,64}\.[\w-]{16,}",  # SendGrid
    r"do[opr]_v1_[a-f0-9]{64}",  # DigitalOcean
    r"shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}",  # Shopify
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"(?<!-)eyJ[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*",  # JWT
)
_WORD_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-Fa-f]{2}))"
_KEY_LABEL = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A key that was pasted without its last line is masked as far as its base64 goes.
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_LABEL}(?:(?:(?!-----).)*+-----END {_KEY_LABEL}"
    r"|(?:(?:\s|\\n)*+(?:(?:Proc-Type|DEK-Info): [\w,-]+|[A-Za-z0-9+/=]{16,}))+)"
)
_PORT = r"\d{1,5}[/?,;)\"']"
_PLACEHOLDER = r"(?:\$\{|\$[A-Z_]+\b|<|\{|\*{3}|\[masked\]|\[redacted\])"
# In these, the first group is the context that makes the rest a secret, and it stays.
_IN_CONTEXT = (
    rf"(://(?!git@)[^\s:/?#\[]{{0,200}}:)(?!{_PLACEHOLDER}|{_PORT})\S{{1,500}}(?=@[\w\[])",
    r"([?&;](?i:password|passwd|pwd|client_secret|access_token|api_?key)=)"
    rf"(?!{_PLACEHOLDER})[^\s&;\"']{{4,}}",
    r"((?i:aws_?secret_?access_?key)[\"']?\s{0,3}[=:]\s{0,3}[\"']?)[A-Za-z0-9/+]{40}",
    r"((?i:authorization)[\"']?:\s{0,3}[\"']?(?i:bearer|basic) )[\w.~+/=-]{20,}",
    r"(AccountKey=)[A-Za-z0-9+/]{40,}=*",
)


@cache
def _patterns() -> list[re.Pattern[str]]:
    token = f"{_WORD_START}(?:{'|'.join(_TOKENS)})"
    sources = (f"(){_PRIVATE_KEY}", *_IN_CONTEXT, f"(){token}")
    return [re.compile(source, re.ASCII | re.DOTALL) for source in sources]


def mask(text: str) -> str:
    # Compiling the patterns takes longer than a search, and most text cannot match any.
    longest = max(map(len, text.split()), default=0)
    if longest < _SHORTEST_TOKEN and "://" not in text and "PRIVATE KEY" not in text:
        return text
    for pattern in _patterns():
        text = pattern.sub(rf"\1{MASK}", text)
    return text


def stands_for(redacted: str, text: str) -> bool:
    """Whether a redaction could have made `redacted` of `text`."""
    from fnmatch import fnmatchcase
    from glob import escape

    parts = redacted.split(PLACEHOLDER)
    return len(parts) > 1 and fnmatchcase(text, "?*".join(map(escape, parts)))

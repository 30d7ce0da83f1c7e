"""Values that the name of their key gives away, in any syntax."""

import re
from collections.abc import Iterator

from aioson.text.words import split_humps

_PASSWORDS = ("password", "passwd", "passphrase", "pwd", "pass", "pw", "senha")
_NAMES = (*_PASSWORDS, "secret", "token", "key", "auth", "sig", "signature", "credential", "pat")
_JOINED = ("requirepass", "sshpass", "storepass", "keypass", "bindpw", "rootpw", "dbpass")
_SUFFIXES = ("production", "prod", "staging", "dev", "test", "live", "base", "data", "old", "new")
_SECRET_KEYS = (
    "api secret access private account auth app client signing encryption master license admin "
    "subscription service role session jwt shared preshared deploy consumer functions write hmac"
)
_PUBLIC = (
    "public pub publishable site cache idempotency primary foreign sort partition object s3 gpg "
    "page next continuation sync cancel eos bos pad unk sep mask cls hashed first second"
)
# What is said of a password, where a configuration would give one.
_ORDINARY = (
    "none null nil true false yes string str text bytes boolean bool integer int number varchar "
    "optional required mandatory empty blank unset hidden invalid incorrect wrong missing unknown "
    "weak strong short long safe unsafe secure insecure valid correct public private plaintext "
    "sensitive default prompt value input field never always bcrypt scrypt argon2 argon2id "
    "pbkdf2 sha256 sha512 md5 base64 utf8 oauth2 2fa x509 auth0 case-sensitive write-only "
    "flag flags option options argument "
    "instead when with that from before after because still only also "
    "contraseña passwort "
    "obrigatória obrigatoria obrigatório opcional vazia inválida invalida incorreta fraca forte"
)
_PLACEHOLDER = (
    r"\$(?:[{(]|[A-Z_][A-Z0-9_]*(?![a-z\d])|[a-z_]+(?:[A-Z][a-z]+)*\b|\d$)|[<{\[(]|[#@]\{"
    r"|%(?:[(s{]|\w+%|24|3C|7B)|:?\*\*|\.\.\.|…|•|(?:.{0,12}[-_])?(?:[xX]{4}|\*{3})|.*(?:\.\.\.|…)$"
    r"|(?i:(?:.*[-_ ])?(?:your|sua|seu|example|placeholder|redacted|dummy|fake|here|todo"
    r"|change[-_]?me|replace[-_]?me)(?:[-_ ]|$)"
    r"|(?:[a-z]+[-_]){0,3}(?:my)?(?:password|passwd|pass|pwd|senha|secret|token|key)$)"
)
_ELSEWHERE = (
    r"[a-z][\w+]*://|arn:|(?:~|\.\.?|/[a-z]+|/Users)(?:/|$)|[A-Z]:[\\/\n]|(?:env|vault|file):"
    r"|[\w./-]+\.(?:pem|key|json|txt|crt|p12|ya?ml)$|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"
)
_CODE = r"[&*!:@]?[A-Za-z_][\w.]*[(\[<]|[A-Za-z_]+\d{0,3}(?:\??\.|::|->)[A-Za-z_]+\d{0,3}\b"
_VARIABLE = (
    r"[_*&]*[a-z]+\d{0,3}(?:_[a-z]+\d{0,3})+|(?:password|passwd|pwd|senha)\d"
    r"|[\w.]+(?:Key|KeyTypes|Token)"
)
_RESOURCE = r"(?:(?:[a-z]+\d?|v?\d{1,4})[-./])++(?:[a-z]+\d?|v?\d{1,4})"  # such as db-login-v2
_KEY = (
    r"(?<![\w.-])(?P<key>[\w.-]{2,80}+)"
    r"(?:[\"'`]?\]?(?P<sign>[ \t]{0,40}+(?::=|=>|=(?!=)|: ?str(?:ing)? ?=|:(?![:/]))[ \t]{0,40}+)"
    r"|(?P<pair>[\"']?,?\s{1,40}+[\"']?[vV]alue[\"']?[=:] ?)|(?P<tag>>)|(?P<space> +))"
)
_QUOTED = r"""[bru]?(["'`])((?:(?!\1)[^\n]){0,8000}+)\1"""
_BARE = r"""[^\s"'`<]"""
_SQUEEZED = str.maketrans("", "", " \t\n\"'`]_-.,0123456789")


def spans(text: str) -> Iterator[tuple[int, int]]:
    lower = text.lower()
    if "=" in text and ("cookie" in lower or " -b " in text):
        yield from _cookies(text)
    if not _has_cue(lower):
        return
    end = 0
    for key in re.finditer(_KEY, text, re.ASCII):
        is_key = not key["space"] or _is_option(key["key"])
        if is_key and key.start() >= end and (span := _secret_after(key)):
            yield span
            end = span[1]


def is_literal(value: str) -> bool:
    """Whether the value is given here, and is no variable, placeholder or mask."""
    return not re.match(_PLACEHOLDER, value[:200])


def is_ordinary(word: str) -> bool:
    is_inflected = word.isalpha() and word.endswith(("ed", "ing", "ly", "able", "ada"))
    return is_inflected or word.lower() in _ORDINARY.split()


def _has_cue(lower: str) -> bool:
    """Whether a name is followed by a sign or is an option, found without a pattern."""
    names = [name for name in _NAMES if name in lower]
    if not names:
        return False
    squeezed = lower.translate(_SQUEEZED)
    for suffix in _SUFFIXES:
        squeezed = squeezed.replace(suffix, "")
    signs = ("=", ":", ">", "value=", "value:")
    return any(name + sign in squeezed for name in names for sign in signs) or any(
        _is_option(word) and word.endswith(_NAMES) for word in lower.split()
    )


def _is_option(word: str) -> bool:
    return word.startswith("-") or word.endswith(("requirepass", "masterauth", "_access_key"))


def _kind(key: str, in_query: bool) -> str | None:
    """A `password` may be any word, a `token` is made by a machine, a `hint` must be long too."""
    parts = re.findall("[a-z]+", split_humps(key).lower())
    while parts and parts[-1] in _SUFFIXES:
        parts.pop()
    if not parts or "no" in parts or (len(parts) > 1 and parts[-2] in _PUBLIC.split()):
        return None
    last = parts[-1]
    if last.endswith(_PASSWORDS[:3]) or last in _PASSWORDS or last in _JOINED:
        return "password"
    if last.endswith("secret") or parts[-2:] == ["secret", "key"]:
        return "password" if key.isupper() else "token"
    if last.endswith("token") or last == "masterauth":
        return "token"
    if "".join(parts).endswith(tuple(f"{word}key" for word in _SECRET_KEYS.split())):
        return "token"
    if last == "pat":  # or a pattern
        return "hint" if parts[0] in ("github", "gh", "gitlab", "azure", "ado", "pat") else None
    if last in ("auth", "credential") or (last == "key" and key.isupper() and parts[1:]):
        return "hint"
    return "hint" if in_query and last in ("key", "sig", "signature") else None


def _secret_after(key: re.Match[str]) -> tuple[int, int] | None:
    text, name, start = key.string, key["key"], key.end()
    before = text[max(0, key.start() - 40) : key.start()]
    in_query = before.endswith(("?", "&"))
    if name.lower() == "key" and before.endswith(" "):  # as in "API key: "
        name = f"{before}key"
    if not (kind := _kind(name, in_query)) or before.endswith(("${", "://")):
        return None
    if name == "PASS" and ":" in key[0]:  # a test runner's verdict
        return None
    if key["tag"] and not before.endswith("<"):
        return None
    if quoted := re.compile(_QUOTED).match(text, start):
        # In `input("Password: ") + "x"` the quote closes a string.
        is_open = not re.match(r"\s|[,;)\]}]|\.\w+\(", quoted[2])
        if quoted[1] == "`" and " " in quoted[2]:  # a shell runs it
            return None
        return quoted.span(2) if is_open and _is_secret(quoted[2], kind, True) else None
    start += text[start : start + 1] in ('"', "'")  # a line that was cut short
    # Only the head is judged, so that a run of keys is not read once for each of them.
    character = rf"(?:(?![;,&][\w -]{{1,30}}=|&&|\\$){_BARE})"
    character = f"(?:(?![&#]){_BARE})" if in_query else character
    head = re.compile(f"{character}{{1,200}}").match(text, start)
    if not head or re.match(_CODE, head[0]) or not is_literal(head[0]):
        return None
    value = head[0].rstrip(".,;:)]}\\")
    after = text[start + len(value) : start + len(value) + 2]
    is_last = after[:1] in ("", "\n", "\r") or after == " #"
    if key["sign"] == "=":
        is_setting = name.isupper() or name.istitle() or name.startswith("-") or "." in name
        is_setting = (is_setting and not name.startswith(("self.", "this."))) or in_query
        is_setting = is_setting or before.endswith(";") or (is_last and not before.endswith("  "))
    elif key["sign"]:
        begins = not before.rpartition("\n")[2].strip(" \t->")
        is_setting = begins and is_last and not name.istitle() and ":" in key["sign"]
    else:
        is_setting = True
    is_word = re.fullmatch(r"[^\W\d_]+", value) and not re.fullmatch("(?:[A-Z][a-z]+){2,}", value)
    may_be_word = bool(is_setting and (is_word or value.isdigit()))
    if re.fullmatch(_VARIABLE, value) or not _is_secret(value, kind, may_be_word):
        return None
    whole = re.compile(f"{character}+").match(text, start) or head
    return start, start + len(whole[0].rstrip(".,;:)]}\\"))


def _is_secret(value: str, kind: str, may_be_word: bool) -> bool:
    if len(value) < 4 or not is_literal(value) or re.match(_ELSEWHERE, value[:200]):
        return False
    if " " in value:  # a passphrase, unless it reads as a message
        said = value.lower().split()
        is_message = any(is_ordinary(word) or word.strip(".:") in _NAMES for word in said)
        is_short = any(len(word) < 3 for word in said)
        return kind == "password" and value.islower() and not is_message and not is_short
    has_digit = any(map(str.isdigit, value)) and any(map(str.isalpha, value))
    is_random = has_digit or len(re.findall("[a-z][A-Z](?![a-z]{2})", value)) > 2
    if kind != "password":
        is_long = len(value) >= (8 if kind == "token" else 16)
        return is_random and is_long and not re.fullmatch(_RESOURCE, value[:200])
    has_symbol = re.search(r"[A-Za-z][!@#$%^&*]", value)
    is_size = re.fullmatch(r"\d+[-+]\d*[a-z]*|\d+[a-z]{1,5}", value)
    is_odd = bool(is_random or has_symbol) and not is_size
    is_term = all(part in _ORDINARY.split() for part in value.lower().rstrip("?").split("-"))
    return not is_term and (is_odd or (may_be_word and not is_ordinary(value)))


def _cookies(text: str) -> Iterator[tuple[int, int]]:
    for header in re.finditer(r"(?i)(?:cookie[\"']?:|--cookie| -b) ?[\"']?([^\n\"'`]+)", text):
        for cookie in re.finditer(r"(?<![\w.-])([\w.-]++)=([^\s;]+)", header[1]):
            is_login = re.search("(?i)sess|sid|auth|token|jwt|remember|login", cookie[1])
            if is_login and _is_secret(cookie[2], "token", False):
                yield header.start(1) + cookie.start(2), header.start(1) + cookie.end(2)

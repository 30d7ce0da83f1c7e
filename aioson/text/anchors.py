"""The paths that a lesson's text names."""

_AROUND = "\"'`()<>{},;:!?*“”‘’"


def mentioned(*texts: str | None) -> list[str]:
    """Whatever has the form of a file's path. Only the disk can say which of them is one."""
    found: dict[str, None] = {}
    for word in " ".join(filter(None, texts)).replace("](", " ").split():
        if ("." in word or "/" in word) and len(word) < 300:
            path = word.rstrip(".").strip(_AROUND).replace("\\", "/").rstrip(".")
            path = path.partition(":")[0].partition("#")[0].removesuffix("'s").lstrip("@")
            path = path.strip(_AROUND).removeprefix("./")
            name = path.rpartition("/")[2]
            if name and ("." in name or "/" in path) and ".." not in path.split("/"):
                found[path] = None
    return list(found)

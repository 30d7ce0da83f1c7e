"""Where a sentence model's files are, and the one place that downloads them."""

import os
from importlib.machinery import PathFinder
from typing import NamedTuple

from aioson.errors import FileError, InvalidInput, NotFound
from aioson.text.fields import Notice
from aioson.text.languages import leaning
from aioson.text.words import words
from aioson.workspace.project import Project, user_cache

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    name: str
    tokenizer: str
    weights: str
    version: str  # changes when either file does

    def reads(self, text: str) -> bool:
        """To an English model, any two texts in another language look alike."""
        if "multilingual" in self.name.lower():
            return True
        found = words(text)
        return sum(map(leaning, found)) <= 0 and 2 * sum(map(str.isascii, found)) > len(found)


def find(project: Project, name: str) -> ModelFiles:
    """Raises, with the reason, unless the model could be loaded now."""
    _require(name)
    folder = _own_folder(project, name) or _download_folder(name)
    if not (files := _files_in(folder, name)):
        raise NotFound("model_missing", f"the model {name} is not here; `aioson init` fetches it")
    return files


def fetch(project: Project, name: str, notice: Notice) -> ModelFiles:
    _require(name)
    own = _own_folder(project, name)
    folder = own or _download_folder(name)
    if not own and not _files_in(folder, name):
        notice(f"fetching {name} from the Hugging Face hub into {folder}")
        _download(name, folder)
    if not (files := _files_in(folder, name)):
        raise NotFound("model_missing", f"{name} must hold {_TOKENIZER} and {_WEIGHTS[1]}")
    return files


def _require(name: str) -> None:
    if not name:
        raise InvalidInput("model_missing", "the setting `semantic_model` is empty")
    if not all(map(PathFinder.find_spec, ("onnxruntime", "tokenizers"))):
        raise NotFound("extra_missing", "meaning needs aioson installed with the extra `semantic`")


def _own_folder(project: Project, name: str) -> str | None:
    folder = os.path.join(project.root, os.path.expanduser(name.replace("\0", "")))
    return folder if os.path.isdir(folder) else None


def _download_folder(name: str) -> str:
    """Ours and not the hub's, whose layout only its slow client knows."""
    return user_cache("models", name.replace("/", "--").replace("\\", "--"))


def _files_in(folder: str, name: str) -> ModelFiles | None:
    tokenizer, *candidates = (os.path.join(folder, it) for it in (_TOKENIZER, *_WEIGHTS))
    weights = next(filter(os.path.isfile, candidates), None)
    if not weights or not os.path.isfile(tokenizer):
        return None
    stamps = [(it.st_size, it.st_mtime_ns) for it in map(os.stat, (tokenizer, weights))]
    return ModelFiles(name, tokenizer, weights, f"{name} {stamps}")


def _download(name: str, folder: str) -> None:
    """The client shows the progress, and gives a file its name only once it is whole."""
    try:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.errors import RemoteEntryNotFoundError

        hf_hub_download(name, _TOKENIZER, local_dir=folder)
        for weights in _WEIGHTS:
            try:
                hf_hub_download(name, weights, local_dir=folder)
            except RemoteEntryNotFoundError:
                continue
            return
    except Exception as error:  # the client's failures share no class
        cause = str(error).strip().partition("\n")[0]
        raise FileError(
            "model_not_fetched", f"{name} is no folder, and the hub did not give it: {cause}"
        ) from error

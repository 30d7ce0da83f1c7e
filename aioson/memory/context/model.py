"""A sentence model on ONNX Runtime. Importing this takes longer than a whole verb."""

import os
from functools import lru_cache
from threading import Lock

import numpy as np
import tokenizers
from numpy.typing import NDArray

from aioson.errors import FileError
from aioson.memory.context.model_files import ModelFiles

Vector = NDArray[np.float32]

_MOST_TOKENS = 128
_in_turn = Lock()


class Model:
    def __init__(self, files: ModelFiles) -> None:
        # Unless told so before it starts, the runtime reports to its maker over the network.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        self.files = files
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the texts are short, and the cores are the agent's
        options.log_severity_level = 4
        try:
            tokenizer = tokenizers.Tokenizer.from_file(files.tokenizer)
            tokenizer.padding = None
            tokenizer.truncation = tokenizers.Truncation(_MOST_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = onnxruntime.InferenceSession(
                files.weights, options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # both libraries raise bare exceptions
            raise self._unusable(error) from error
        self._inputs = [it.name for it in self._session.get_inputs()]
        self.size = len(self.embed(""))

    def embed(self, text: str) -> Vector:
        """Of length 1. One text at a time: in a batch, quantizing makes each depend on the rest."""
        try:
            ids = np.array([self._tokenizer.encode(text).ids], np.int64)
            given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
            tokens = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        except Exception as error:
            raise self._unusable(error) from error
        mean = tokens.reshape(-1, tokens.shape[-1]).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)

    def _unusable(self, error: Exception) -> FileError:
        return FileError(
            "model_unusable",
            f"the model in {os.path.dirname(self.files.tokenizer)} cannot be used ({error});"
            " replace that folder, or delete it and run `aioson init`",
        )


_loaded = lru_cache(maxsize=2)(Model)


def load(files: ModelFiles) -> Model:
    """Once in a process."""
    with _in_turn:
        return _loaded(files)

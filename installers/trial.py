"""Smoke-tests each feature of the frozen program that needs a library or data file, before it is packaged."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from mcp import Client, StdioServerParameters
from safetensors.numpy import save_file

_PATIENCE_SECONDS = 300
_FROM_SOURCE = [sys.executable, "-c", "import sys; from pmm_desktop.cli.main import main; sys.exit(main())"]
#: Each query has only a stem or a segment in common with its line.
_FOUND_BY = {
    "why are the kilns cooling": "The kiln cools slowly, because the glaze cracks",
    "сервера": "Отчёт по серверу готов, и он уже у нас на столе",
    "Warum sind die Glasuren matt?": "Die Glasur ist matt, weil der Ofen nicht heiß genug war",
    "为什么窑炉是冷的？": "窑炉停用到周一",
    "会議はいつですか": "来週の会議は火曜日に変更されました",
    "보고서를": "보고서는 월요일에 나온다",
}
#: Made up, and in pieces so that no scanner takes this file for a leak.
_KEY = "sk-" + "Tn4Wb8Xc2Rj6" + "Lq9Gd3Vm7Hs5Kp1Fz0Ya"


class _Trial:
    def __init__(self, window: Path, scratch: Path) -> None:
        self._window, self._pmm, self._scratch = window, window.with_stem("pmm"), scratch
        self._vault = scratch / "vault"
        self._vault.mkdir()
        lines = "".join(f"## {number}\n\n- {line}\n\n" for number, line in enumerate(_FOUND_BY.values()))
        (self._vault / "MEMORY.md").write_text(f"{lines}## Keys\n\n- API key: {_KEY}\n", "utf-8")
        (self._vault / "mojibake.md").write_text("- Die TÃ¼r klemmt\n", "utf-8")

    def draw(self) -> None:
        done = self._run([self._window, "--demo", "--software-rendering", "--smoke-test"], "frozen")
        if done.returncode:
            sys.exit(f"The frozen window did not draw the demo:\n{done.stderr}")

    def read(self) -> None:
        """Check that the frozen `pmm` reads vaults with the same results as the source code."""
        demo = self._scratch / "frozen" / "cache" / "demo" / "Tidewater"
        for command, vault in (("subjects", demo), ("emerging", demo), ("changes", demo), ("subjects", self._vault)):
            frozen = self._expect("{", command, vault, "--json")
            if frozen != self._run([*_FROM_SOURCE, command, vault, "--json"], "source").stdout:
                sys.exit(f"The frozen `pmm {command}` gives other results than the source.")
        self._expect("credential", "check", self._vault, "--json")
        self._expect("garbled", "check", self._vault, "--json")
        self._expect(".html", "viz", demo, "--no-open")

    def answer_over_mcp(self) -> None:
        async def ask() -> None:
            arguments, environment = ["mcp", str(self._vault)], self._environment("frozen")
            async with Client(StdioServerParameters(command=str(self._pmm), args=arguments, env=environment)) as client:
                for query, line in _FOUND_BY.items():
                    result = await client.call_tool("search", {"query": query})
                    answers[line] = json.dumps(result.structured_content, ensure_ascii=False)

        answers: dict[str, str] = {}
        asyncio.run(asyncio.wait_for(ask(), _PATIENCE_SECONDS))
        if missed := [f"{line}: {answer}" for line, answer in answers.items() if line not in answer]:
            sys.exit(f"The frozen `pmm mcp` did not find {missed}")

    def use_a_model(self) -> None:
        _write_model(model := self._scratch / "model")
        self._expect("Hugging Face can't be reached", "model", "download")
        self._expect("(English, 0 MB)", "model", "download", "--from", model)
        self._expect("glaze cracks", "query", self._vault, "why does the kiln cool slowly")

    def _expect(self, wanted: str, *arguments: str | Path) -> str:
        done = self._run([self._pmm, *arguments], "frozen")
        if wanted not in done.stdout + done.stderr or "Traceback" in done.stderr:
            sys.exit(f"The frozen `pmm {arguments[0]}` did not say {wanted!r}, but:\n{done.stdout}{done.stderr}")
        return done.stdout

    def _run(self, command: list[str | Path], home: str) -> subprocess.CompletedProcess[str]:
        env = self._environment(home)
        return subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=_PATIENCE_SECONDS)

    def _environment(self, home: str) -> dict[str, str]:
        own = {"PMM_DESKTOP_HOME": str(self._scratch / home), "HOME": str(self._scratch / "user")}
        return os.environ | own | {"QT_QPA_PLATFORM": "offscreen", "HF_HUB_OFFLINE": "1"}


def try_out(window: Path) -> None:
    """Smoke-test the frozen `pmm-desktop` at `window` and the `pmm` beside it. Exit at the first failure."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        trial = _Trial(window, Path(scratch).resolve())
        trial.draw()
        trial.read()
        trial.answer_over_mcp()
        trial.use_a_model()


def _write_model(folder: Path) -> None:
    """Write a tiny BERT model with random weights, which needs the same conversion as the default model."""
    folder.mkdir()
    words, width, longest = ["[UNK]", "kiln", "glaze"], 8, 512
    random = np.random.default_rng(0)
    shapes = {
        "word_embeddings.weight": (len(words), width),
        "position_embeddings.weight": (longest, width),
        "token_type_embeddings.weight": (1, width),
        "LayerNorm.weight": (width,),
        "LayerNorm.bias": (width,),
    }
    weights = {f"embeddings.{name}": random.random(shape, np.float32) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "bert", "num_hidden_layers": 0, "num_attention_heads": 1}
    pieces = {
        "type": "WordPiece",
        "vocab": {word: number for number, word in enumerate(words)},
        "unk_token": words[0],
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": 100,
    }
    tokenizer = {"version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "BertPreTokenizer"}, "model": pieces}
    (folder / "config.json").write_text(json.dumps(config), "utf-8")
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), "utf-8")

"""Distils all-MiniLM-L6-v2 into the static embeddings in ../model.

    pip install -r requirements.txt && python distil.py CORPORA

Each word piece starts as the model's embedding of that piece alone. The table is then fitted so that
the sum of a sentence's rows points the same way as the model's embedding of the sentence.
"""

import argparse
import json
import random
import re
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import lsqr
from tokenizers import Tokenizer  # type: ignore[import-untyped]

Matrix = NDArray[np.float32]

HERE = Path(__file__).parent
TEACHER = "Xenova/all-MiniLM-L6-v2"
DIMENSIONS = 128
SLOTS = 1 << 16
# How many sentences of each file go to the fit, and how many of those to the background.
# The set that measures the gate must never be here.
SOURCES = {
    "benign-arenahard": (2000, 60),
    "benign-banking77": (500, 0),
    "benign-emails": (500, 0),
    "benign-gsm8k": (1500, 0),
    "benign-oasst": (400, 100),
    "benign-roleprompts": (2000, 0),
    "benign-selfinstruct": (800, 100),
    "multiturn-mtbench101": (3500, 350),
    "multiturn-personachat": (2500, 250),
}


def unit(rows: NDArray[np.floating]) -> Matrix:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)


def read_sentences(path: Path, count: int) -> list[str]:
    found: set[str] = set()
    for line in path.read_bytes().splitlines():
        row = json.loads(line)
        for turn in row.get("turns") or [{"content": row["text"]}]:
            found.update(part.strip() for part in re.split(r"(?<=[.?!])\s|\n", turn["content"]))
    prose = sorted(text for text in found if re.fullmatch(r"[A-Za-z][\w ,.?!'$%:-]{12,130}", text, re.ASCII))
    return random.Random(0).sample(prose, min(count, len(prose)))


def teach(texts: list[list[int]]) -> Matrix:
    """The model's embedding of each list of pieces. Batches are of one length, so none needs padding."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(TEACHER, "onnx/model_quantized.onnx"), options)
    vectors = np.zeros((len(texts), 384), np.float32)
    for length in {len(text) for text in texts}:
        alike = [index for index, text in enumerate(texts) if len(text) == length]
        for start in range(0, len(alike), 64):
            batch = alike[start : start + 64]
            ids = np.array([[101, *texts[index], 102] for index in batch])
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    return vectors


def cut(text: str, rows: dict[str, int]) -> list[int]:
    """The rows of a text, longest piece first, as src/embedding.rs finds them."""
    found = []
    for word in re.findall("[a-z0-9]+", text.lower().replace("'", "")):
        rest, mark = word, ""
        while rest:
            end = next(end for end in range(len(rest), 0, -1) if mark + rest[:end] in rows)
            found.append(rows[mark + rest[:end]])
            rest, mark = rest[end:], "##"
    return found


def count_pieces(texts: list[str], rows: dict[str, int]) -> sparse.csr_array:
    cells = np.array([(index, row) for index, text in enumerate(texts) for row in cut(text, rows)])
    return sparse.csr_array((np.ones(len(cells), np.float32), tuple(cells.T)), shape=(len(texts), len(rows)))


def fit(table: Matrix, counts: sparse.csr_array, targets: Matrix) -> Matrix:
    """Two ridge regressions: one map for all rows, then a correction for each piece that was seen."""
    sums, ridge = unit(counts @ table), 10 * np.eye(384)
    fitted = table @ np.linalg.solve(sums.T @ sums + ridge, sums.T @ targets + ridge)
    fitted /= np.linalg.norm(fitted, axis=1).mean()
    lengths = np.maximum(np.linalg.norm(counts @ fitted, axis=1), 0.5)
    shares = sparse.diags_array(1 / lengths) @ counts
    fitted *= 0.8
    errors = targets - shares @ fitted
    fitted += np.stack([lsqr(shares, error, damp=1, iter_lim=40)[0] for error in errors.T], axis=1)
    sample = np.vstack([unit(counts @ fitted), unit(fitted[::2])])
    return np.asarray(fitted @ np.linalg.eigh(sample.T @ sample)[1][:, -DIMENSIONS:], np.float32)


def index(pieces: list[str]) -> bytes:
    """An open-addressed table on the SDK's word hash: a slot is the hash's low half, and the row plus one."""
    slots = np.zeros((SLOTS, 2), "<u2")
    for row, piece in enumerate(pieces):
        key = 0x811C9DC5
        for letter in piece.removeprefix("##").encode():
            key = (key ^ letter) * 0x01000193 & 0xFFFFFFFF
        if piece.startswith("##"):
            key ^= 0xFFFFFFFF
        slot = key >> 16
        while slots[slot, 1]:
            slot = (slot + 1) % SLOTS
        slots[slot] = key & 0xFFFF, row + 1
    return slots.tobytes()


def quantise(rows: Matrix) -> bytes:
    return bytes(np.rint(rows * 127).astype(np.int8).tobytes())


def main(corpora: Path) -> None:
    tokenizer = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    tokenizer.no_padding()
    ids = tokenizer.get_vocab()
    pieces = sorted((piece for piece in ids if re.fullmatch("(##)?[a-z0-9]+", piece)), key=ids.__getitem__)
    rows = {piece: row for row, piece in enumerate(pieces)}
    sentences, background = [], (HERE.parent / "model/background.txt").read_text("utf-8").splitlines()
    for name, (fitted, kept) in SOURCES.items():
        sample = read_sentences(corpora / f"{name}.jsonl", fitted)
        sentences += sample
        background += sample[:kept]

    counts = count_pieces(sentences, rows)
    # The vocabulary is roughly in order of frequency, so Zipf's law speaks for pieces that were not seen.
    zipf = 1 / (np.arange(len(pieces)) + 50)
    frequency = (counts.sum(axis=0) / counts.sum() + zipf / zipf.sum()) / 2
    alone = teach([[ids[piece]] for piece in pieces])
    targets = unit(teach([tokenizer.encode(text, add_special_tokens=False).ids for text in sentences]))
    weights = 0.003 / (0.003 + frequency[:, None])
    table = fit(unit(alone - alone.mean(axis=0)) * weights, counts, unit(targets - targets.mean(axis=0)))

    # Common rows share memory pages.
    order = np.argsort(-frequency, kind="stable")
    model = HERE.parent / "model"
    (model / "rows.bin").write_bytes(quantise(table[order] / np.abs(table).max()))
    (model / "index.bin").write_bytes(index([pieces[row] for row in order]))
    (model / "background.bin").write_bytes(quantise(unit(count_pieces(background, rows) @ table)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Distils the embeddings in ../model.")
    parser.add_argument("corpora", type=Path, help="the folder of JSONL corpora")
    main(parser.parse_args().corpora)

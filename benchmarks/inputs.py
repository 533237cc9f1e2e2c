"""What `benchmarks.commands` runs on: files of items of any size, and small random models."""

import csv
import random
from collections.abc import Iterable, Sequence
from itertools import count, islice
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LANGUAGES = ("en", "fr", "ru", "zh")

_NARROW = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 4}
_SHALLOW = _NARROW | {"num_hidden_layers": 3, "max_position_embeddings": 514}
MODELS = {
    "encoder": ("xlm-roberta", "MaskedLM", _SHALLOW),
    # XLM-R large's layers and heads, which alone decide what its cached attention costs to use.
    "deep": (
        "xlm-roberta",
        "MaskedLM",
        _SHALLOW | {"num_hidden_layers": 24, "num_attention_heads": 16},
    ),
    "causal": ("llama", "CausalLM", _SHALLOW),
    "t5": ("t5", "Seq2SeqLM", _SHALLOW | {"d_kv": 8, "d_ff": 32, "decoder_start_token_id": 1}),
}


def write_items(folder: Path, size: int) -> None:
    """`items.tsv`, `english.tsv` and another program's `answers.tsv`, each with `size` rows."""
    items = list(islice(_rows(LANGUAGES), size))
    _write(folder / "items.tsv", items)
    _write(folder / "english.tsv", list(islice(_rows(["en"]), size)))
    _write(folder / "answers.tsv", [{"id": row["id"], "choice": "1"} for row in items])


def write_model(folder: Path, name: str) -> None:
    """A random model whose tokenizer cuts the sentences about as finely as a real one."""
    import tokenizers
    import torch
    import transformers

    special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<extra_id_0>"]
    core = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>"))
    core.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    core.decoder = tokenizers.decoders.Metaspace()
    trainer = tokenizers.trainers.BpeTrainer(
        vocab_size=12_000 if name == "deep" else 4000, special_tokens=special, show_progress=False
    )
    core.train_from_iterator(_sentences(name), trainer)
    core.post_processor = tokenizers.processors.TemplateProcessing(
        "<s> $A" if name == "causal" else "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    roles = ("bos_token", "pad_token", "eos_token", "unk_token", "mask_token")
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, **dict(zip(roles, special, strict=False))
    )
    architecture, head, sizes = MODELS[name]
    ids = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), initializer_range=0.3, **ids, **sizes
    )
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    module = getattr(transformers, f"AutoModelFor{head}").from_config(config)
    if name == "causal":
        # Random replies must end too, or the run is stopped.
        module.generation_config.eos_token_id = list(range(2, len(tokenizer), 6))
    module.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _sentences(model: str) -> list[str]:
    if model == "deep":
        from harness import load_task

        return [item.problem.text for item in load_task("xwino").items]
    prompts = (ROOT / "tasks/chat/prompts.toml").read_text("utf-8")
    return [prompts, *(row["sentence"] for row in islice(_rows(LANGUAGES), 1200))]


def _rows(langs: Sequence[str]) -> Iterable[dict[str, str]]:
    """The schemas of `everyday`, over and over, each time after another made-up sentence."""
    tables = [_read(ROOT / "tasks/everyday" / f"{lang}.tsv") for lang in langs]
    draw = random.Random(0)
    for copy in count():
        for first in range(0, len(tables[0]), 2):
            words = ("".join(draw.choices("aeiklmnorstu", k=4)) for _ in range(3))
            opening = " ".join(words).capitalize()
            for row in (row for table in tables for row in table[first : first + 2]):
                names = {column: f"{row[column]}-{copy}" for column in ("id", "group", "family")}
                yield row | names | {"sentence": f"{opening}. {row['sentence']}"}


def _read(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _write(path: Path, rows: list[dict[str, str]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter="\t")
        writer.writeheader()
        writer.writerows(rows)

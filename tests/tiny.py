"""Tiny random models and tokenizers, so that every architecture is tested without a download."""

import json
import re
from collections import Counter
from functools import cache

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from tokenizers.processors import TemplateProcessing

from harness.tasks import load_task

MAX_TOKENS = 192
_SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
    "intermediate_size": 48,
    "max_position_embeddings": MAX_TOKENS,
    # Large weights make attention and likelihoods uneven, so that a wrong mask shows.
    "initializer_range": 0.3,
}
_TOKENS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
_GROUPED = {"num_key_value_heads": 2}
ENCODERS = {
    "bert": {},
    "electra": {"embedding_size": 16},
    "roberta": {},
    "xlm-roberta": {},
    "camembert": {},
    "albert": {"embedding_size": 16},
    "distilbert": {"hidden_dim": 48},
    "deberta-v2": {"relative_attention": True, "pos_att_type": ["p2c", "c2p"]},
    "modernbert": {"cls_token_id": 0, "sep_token_id": 2, "local_attention": 8},
}
CAUSAL = {
    "gpt2": {},
    "gpt_neox": {},
    "llama": _GROUPED,
    "mistral": _GROUPED,
    "qwen2": _GROUPED,
    "qwen3": _GROUPED | {"head_dim": 8},
    "gemma": _GROUPED | {"head_dim": 8},
    "olmo2": _GROUPED,
    "bloom": {},
    "opt": {"ffn_dim": 48, "word_embed_proj_dim": 32},
    "xglm": {"ffn_dim": 48},
}
_T5 = {"d_kv": 8, "d_ff": 48, "num_decoder_layers": 2, "decoder_start_token_id": 1}
SPAN_FILLERS = {"t5": _T5, "mt5": _T5}
_SPECIAL = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", "<extra_id_0>"]


@cache
def _texts():
    return [item.problem.text for item in load_task("wino6").items]


def _vocabulary():
    """Every character of wino6 and of ASCII, and its commonest words."""
    characters = sorted(set("".join(_texts())) - {" "} | set(map(chr, range(33, 127))))
    words = Counter(re.findall(r"\w{2,12}", " ".join(_texts())))
    return characters, [word for word, _ in words.most_common(900)]


def _wrap(core, template, **roles):
    if template:
        core.post_processor = TemplateProcessing(template, special_tokens=[("<s>", 0), ("</s>", 2)])
    core.add_special_tokens(_SPECIAL)
    roles = {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>"} | roles
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=core, **{role: token for role, token in roles.items() if token}
    )


def wordpiece():
    characters, words = _vocabulary()
    tokens = [*_SPECIAL, *characters, *(f"##{c}" for c in characters), *words]
    core = Tokenizer(models.WordPiece({t: i for i, t in enumerate(tokens)}, unk_token="<unk>"))
    core.normalizer = normalizers.BertNormalizer(lowercase=False)
    core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    return _wrap(core, "<s> $A </s>", mask_token="<mask>", unk_token="<unk>")


def unigram(template="<s> $A </s>"):
    """Like XLM-R's: it normalises text, has a lone "▁", and joins 彼 to its particle."""
    characters, words = _vocabulary()
    pieces = [*_SPECIAL, "▁", "彼は", *characters, *(f"▁{word}" for word in words)]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=3))
    core.normalizer = normalizers.NFKC()
    core.pre_tokenizer, core.decoder = pre_tokenizers.Metaspace(), decoders.Metaspace()
    return _wrap(core, template, mask_token="<mask>", unk_token="<unk>")


def byte_pairs(template=None, **roles):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=2500,
        special_tokens=_SPECIAL,
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    core.train_from_iterator(_texts(), trainer)
    return _wrap(core, template, **roles)


@cache
def tokenizer_for(architecture):
    if architecture in CAUSAL:
        return byte_pairs()
    if architecture in SPAN_FILLERS:
        return unigram("$A </s>")
    return unigram() if "roberta" in architecture else wordpiece()


def build(architecture, seed=0, **changes):
    """A model in evaluation mode, with its tokenizer."""
    tokenizer = tokenizer_for(architecture)
    own = (ENCODERS | CAUSAL | SPAN_FILLERS)[architecture]
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=len(tokenizer), **_SIZES | _TOKENS | own | changes
    )
    auto = transformers.AutoModelForMaskedLM
    if architecture not in ENCODERS:
        causal = architecture in CAUSAL
        auto = transformers.AutoModelForCausalLM if causal else transformers.AutoModelForSeq2SeqLM
    torch.manual_seed(seed)
    return auto.from_config(config, attn_implementation="eager").eval(), tokenizer


_SIGHT = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2, "patch_size": 4}
_SIGHT |= {"num_hidden_layers": 1, "image_size": 8}
_ROPE = {"rope_parameters": {"rope_type": "default", "mrope_section": [2, 1, 1], "rope_theta": 1e4}}
IMAGE_TEXT = {
    "llava": ({"model_type": "llama"}, _SIGHT | {"model_type": "clip_vision_model"}),
    "mistral3": ({"model_type": "mistral"}, _SIGHT | {"model_type": "pixtral"}),
    "qwen2_vl": (_ROPE, {"depth": 1, "embed_dim": 16, "hidden_size": 32, "num_heads": 2}),
    "gemma3": ({"head_dim": 8}, _SIGHT),
    "llama4": (
        {"head_dim": 8, "intermediate_size_mlp": 48, "num_local_experts": 2},
        _SIGHT | {"vision_output_dim": 16, "projector_input_dim": 16, "projector_output_dim": 16},
    ),
}


def build_image_text(architecture):
    tokenizer, (text, vision) = tokenizer_for("llama"), IMAGE_TEXT[architecture]
    text = _SIZES | _GROUPED | _TOKENS | {"vocab_size": len(tokenizer)} | text
    config = transformers.AutoConfig.for_model(
        architecture, text_config=text, vision_config=dict(vision)
    )
    torch.manual_seed(0)
    return transformers.AutoModelForImageTextToText.from_config(config).eval(), tokenizer


def adapt(module, seed=1, **settings):
    """`module` inside peft's wrapper, with a LoRA adapter whose weights are not zero."""
    import peft

    torch.manual_seed(seed)
    return peft.get_peft_model(module, peft.LoraConfig(init_lora_weights=False, **settings)).eval()


def save(folder, module, tokenizer):
    module.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def edit_json(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))

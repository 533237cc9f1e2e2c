"""The names of the built-in methods. Listing them imports none of them."""

import re

from harness.models.queries import Kind

# The leaderboard shows each summary alone, as far as its semicolon.
SUMMARIES: dict[str, tuple[Kind | None, str]] = {
    "probe": ("encoder", "logistic regression on pronoun-to-candidate attention"),
    "probe-top5": ("encoder", "the attention probe on its best heads; any number in place of 5"),
    "mas": ("encoder", "maximum attention score: the candidate with more attention, untrained"),
    "mas-vote": ("encoder", "maximum attention score by a vote of the heads, as in XWINO's paper"),
    "mas-top5": ("encoder", "maximum attention score on the best heads in training; any number"),
    "probe-plus": ("encoder", "a wider attention probe, with the masked candidate's probability"),
    "pointer": ("encoder", "attention, tuned on labelled schemas to point at the referent"),
    "mlm": ("encoder", "mean log-probability of the masked candidate"),
    "pll": ("encoder", "pseudo-log-likelihood of the sentence"),
    "pll-word": ("encoder", "pseudo-log-likelihood, with the rest of each word masked too"),
    "suffix": ("causal", "log-probability of the text after the candidate"),
    "suffix-lm-eval": ("causal", "log-probability of the text after the candidate, as in lm-eval"),
    "sentence": ("causal", "log-probability of the whole sentence"),
    "span-fill": ("encoder-decoder", "mean log-probability of the candidate as the missing span"),
    "choice": ("causal", "the likelier letter of a two-way question; also encoder-decoders"),
    "generate": ("causal", "a two-way question, answered in text; also any chat API"),
    "kb": (None, "the solver: written rules, applied to a parse of the sentence; English only"),
    "first": (None, "control: the candidate mentioned first"),
    "nearest": (None, "control: the candidate nearest to the pronoun"),
}
BLEND = "kb-blend+"
ENSEMBLES = {
    "kb+": "the solver's answer, or else the other method's",
    BLEND: "the solver's evidence and the other method's margin, weighed",
}
"""By the prefix that joins the solver to any other method."""
DEFAULTS = {
    "encoder": ("probe", "probe-top5", "mas", "mas-top5"),
    "causal": ("suffix",),
    "encoder-decoder": ("span-fill",),
}
CHAT_METHODS = ("choice", "generate")
PLUGIN_GROUP = "wino_harness.methods"


def methods_for(kind: str | None) -> list[str]:
    own = [name for name, (needs, _) in SUMMARIES.items() if needs == kind]
    return own + list(CHAT_METHODS) * (kind == "encoder-decoder")


def summary(name: str) -> str | None:
    """What a built-in method does, for a reader who sees no other. None for any other name."""
    for prefix, joined in ENSEMBLES.items():
        if name.startswith(prefix):
            other = summary(name[len(prefix) :].rpartition("+")[2])
            return f"{joined} ({other})" if other else joined
    _, text = SUMMARIES.get(re.sub(r"-top\d+$", "-top5", name), (None, ""))
    return text.partition(";")[0] or None


def inner_method(name: str) -> str:
    """The method that an ensemble joins to the solver. Any other name stays as it is."""
    return next((name.removeprefix(p) for p in ENSEMBLES if name.startswith(p)), name)

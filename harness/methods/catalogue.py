"""The names of the built-in methods. Listing them imports none of them."""

from harness.models.queries import Kind

SUMMARIES: dict[str, tuple[Kind | None, str]] = {
    "probe": ("encoder", "logistic regression on pronoun-to-candidate attention"),
    "probe-top5": ("encoder", "the probe on its best heads; any number in place of 5"),
    "mas": ("encoder", "maximum attention score, with no training"),
    "mas-vote": ("encoder", "MAS with one vote for each head, as the XWINO authors count"),
    "mas-top5": ("encoder", "MAS on the heads that do best in training; any number"),
    "probe-plus": ("encoder", "a probe on more views of attention, with the mlm score"),
    "pointer": ("encoder", "attention and its readout, tuned together on another task"),
    "mlm": ("encoder", "mean log-probability of the masked candidate"),
    "pll": ("encoder", "pseudo-log-likelihood of the sentence"),
    "pll-word": ("encoder", "pll with the rest of each word masked too"),
    "suffix": ("causal", "log-probability of the text after the candidate"),
    "suffix-lm-eval": ("causal", "suffix under lm-eval's exact protocol"),
    "sentence": ("causal", "log-probability of the whole sentence"),
    "span-fill": ("encoder-decoder", "mean log-probability of the candidate as the missing span"),
    "choice": ("causal", "the likelier letter of a two-way question; also encoder-decoders"),
    "generate": ("causal", "the same question, answered in text; also any chat API"),
    "kb": (None, "rules on a dependency parse, solved by clingo; English only"),
    "first": (None, "control: the candidate mentioned first"),
    "nearest": (None, "control: the candidate nearest to the pronoun"),
}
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

"""Short names for the tested models."""

ALIASES = {
    "mbert": "google-bert/bert-base-multilingual-uncased",
    "mbert-cased": "google-bert/bert-base-multilingual-cased",
    "xlm-roberta-large": "FacebookAI/xlm-roberta-large",
    "xlm-roberta-base": "FacebookAI/xlm-roberta-base",
    "roberta-large": "FacebookAI/roberta-large",
    "roberta-base": "FacebookAI/roberta-base",
    "bert-base": "google-bert/bert-base-uncased",
    "gpt2": "openai-community/gpt2",
    "smollm2": "HuggingFaceTB/SmolLM2-135M-Instruct",
    "flan-t5": "google/flan-t5-base",
}

"""What to tell a user who has no parser."""

from harness.errors import HarnessError


def no_parser(cause: str) -> HarnessError:
    return HarnessError(
        f"{cause} The solver can get its parses in three ways: --parser stanza, which downloads "
        "its English model once or finds it in STANZA_RESOURCES_DIR; --parser with the name or "
        "folder of an English spaCy model (pip install 'wino-harness[spacy]'); or --parser with "
        "a CoNLL-U file that holds the sentences, already parsed."
    )

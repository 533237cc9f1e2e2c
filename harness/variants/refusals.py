"""Why an item gets no variants."""

from enum import StrEnum


class Reason(StrEnum):
    NOT_SWITCHABLE = "not-switchable"
    NO_LANGUAGE_FILE = "no-language-file"
    NOT_COVERED = "not-covered"
    NOT_IN_TEXT = "not-in-text"
    NESTED = "nested-candidates"
    NOT_NAMES = "not-names"
    UNLISTED = "famous-or-unlisted-name"
    LONGER_NAME = "part-of-longer-name"
    GENDER_CLASH = "gender-clash"
    UNKNOWN_GENDER = "unknown-gender"
    UNCLEAR_FORM = "unclear-form"
    NAMESAKE = "name-may-be-a-word"
    OTHER_NAME = "called-by-another-name"


class Refusal(Exception):
    """A variant could be ungrammatical, or have another answer."""

    def __init__(self, reason: Reason) -> None:
        self.reason = reason

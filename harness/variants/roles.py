"""Whether a candidate describes someone, as "the boss" does, and names nobody."""

from harness.normalising import is_unspaced
from harness.schema import Problem
from harness.variants.grammars.base import Grammar
from harness.variants.grammars.capitals import mid_sentence
from harness.variants.words import fold, word_after, words_of


def is_role(problem: Problem, index: int, grammar: Grammar) -> bool:
    """False for what may hold an unlisted name, whose fame could make the other name matter."""
    (option, span), roles = problem.candidates[index], grammar.words["roles"]
    if is_unspaced(option):
        # With no capitals to go by, only a listed ending tells a role from a name.
        return option.endswith(tuple(roles)) and not any(dot in option for dot in "・·＝")
    if fold(option) in roles:
        return True
    phrase = mid_sentence(problem, index, grammar)
    if not phrase[:1].islower():
        return False
    # The name may follow the candidate: "the philosopher Plato", but "her daughter Anne".
    following = word_after(problem.text, span.end) if span else ""
    words = [*(word.of(phrase) for word in words_of(phrase)), following]
    return all(not word[1:] or not word[0].isupper() or grammar.name(word, None) for word in words)

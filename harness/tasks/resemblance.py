"""Which sentences are versions of one schema, judged by their words and not by their order."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, pairwise
from sys import intern
from typing import NamedTuple

from harness.normalising import is_unspaced, letters, words
from harness.schema import Problem
from harness.tasks.cosines import MASK, STRONG, WEAK, WINDOW, Tokens, matching_rows
from harness.tasks.links import Link, components, equal

# A short opening that more sentences share is a stock phrase, such as "X told Y that".
_MOST_WITH_OPENING = 6
_SHORTEST_OPENING = 3
_LONGEST_STOCK_PHRASE = 7
# Candidates that recur in more of a file than this are its stock names, and say nothing.
_RARE_CAST = 0.05
# In more rows than this, rare candidates link only the sentences that overlap a little too.
_SMALL_CAST = 8
_CAST_OVERLAP = 0.25

_Cast = frozenset[Tokens]


class _Wording(NamedTuple):
    """A sentence without its slot. A token is a word or, in a script without spaces, a letter."""

    frame: Tokens
    """With both candidates masked."""
    nameless: Tokens
    """With only names masked: common nouns help to tell schemas apart."""
    opening: Tokens
    """`nameless`, up to the slot."""


def lookalikes(problems: Sequence[Problem], loose: Sequence[bool]) -> list[Link]:
    """Links between sentences that differ only in their candidates, and between likely twins.

    Twins are sought only for the `loose` sentences, though among all.
    """
    return [
        (rows[one], rows[two])
        for rows in _by_language(problems)
        for one, two in _likely_twins([problems[n] for n in rows], [loose[n] for n in rows])
    ]


def strong_matches(problems: Sequence[Problem]) -> list[Link]:
    """Those links of `lookalikes` that hold even for sentences that have a twin already."""
    links = []
    for rows in _by_language(problems):
        wordings = [_wording(problems[n]) for n in rows]
        copies = list(equal(wording.frame for wording in wordings))
        found = chain(copies, _matches(wordings, copies, least=STRONG))
        links += [(rows[one], rows[two]) for one, two in found]
    return links


def cast(problem: Problem) -> frozenset[str]:
    """The two candidates, whichever way round they are listed."""
    return frozenset(option_letters(option) for option, _ in problem.candidates)


def option_letters(option: str) -> str:
    """`letters`, remembered, as the same options recur throughout a file."""
    return "".join(_phrase(option))


def frame(problem: Problem) -> Tokens:
    """What is left of a sentence without its candidates and its slot."""
    return _wording(problem).frame


def units(text: str) -> set[str]:
    return set(map("".join, pairwise(letters(text))) if is_unspaced(text) else words(text))


def overlap(one: set[str], two: set[str]) -> float:
    """Jaccard's index."""
    shared = len(one & two)
    return shared / (len(one) + len(two) - shared) if one or two else 1.0


def nearby(ordered: Sequence[int]) -> Iterator[Link]:
    """Each row with the few that follow it."""
    for distance in range(1, min(WINDOW + 1, len(ordered))):
        yield from zip(ordered, ordered[distance:], strict=False)


def _by_language(problems: Sequence[Problem]) -> Iterable[list[int]]:
    rows = defaultdict(list)
    for n, problem in enumerate(problems):
        rows[problem.lang.replace("_", "-").partition("-")[0]].append(n)
    return rows.values()


def _likely_twins(problems: Sequence[Problem], loose: Sequence[bool]) -> list[Link]:
    wordings = list(map(_wording, problems))
    copies = list(equal(wording.frame for wording in wordings))
    if not any(loose):
        return copies
    first, sought = list(range(len(problems))), list(loose)
    for original, copy in copies:
        first[copy] = original
        sought[original] |= loose[copy]
    matches = _matches(wordings, copies, least=WEAK)
    links = copies + [(one, two) for one, two in matches if sought[one] or sought[two]]
    # An option's last word stands for it, so that "a man" is "the man".
    casts = [frozenset(_phrase(text)[-1:] for text, _ in p.candidates) for p in problems]
    for rows in _same_opening(wordings, casts, first):
        if any(sought[n] for n in rows):
            links += pairwise(rows)
    return links + list(_same_cast(problems, casts, loose, links, copies))


@lru_cache(maxsize=100_000)
def _phrase(text: str) -> Tokens:
    return tuple(words(text))


def _wording(problem: Problem) -> _Wording:
    text, slot = problem.text, problem.slot
    mentions = [option for option, _ in problem.candidates]
    mentions += [span.of(text) for _, span in problem.candidates if span]
    if is_unspaced(text):
        before, after = letters(text[: slot.start]), letters(text[slot.end :])
        for mention in sorted(filter(None, map(letters, mentions)), key=lambda m: (-len(m), m)):
            before, after = before.replace(mention, MASK), after.replace(mention, MASK)
        return _Wording(whole := (*before, *after), whole, tuple(before))
    # Interned, so that a large file holds each word once.
    start, end = (list(map(intern, words(part))) for part in (text[: slot.start], text[slot.end :]))
    names, everything = _words_to_hide(*mentions)
    opening = _masked(start, names)
    nameless = opening + _masked(end, names)
    if names == everything:
        return _Wording(nameless, nameless, opening)
    return _Wording(_masked(start, everything) + _masked(end, everything), nameless, opening)


@lru_cache(maxsize=100_000)
def _words_to_hide(*mentions: str) -> tuple[frozenset[str], frozenset[str]]:
    """The words of those mentions that are names, and of them all."""
    names = (mention for mention in mentions if not mention.rpartition(" ")[2].islower())
    return frozenset(words(" ".join(names))), frozenset(words(" ".join(mentions)))


def _masked(tokens: list[str], hidden: frozenset[str]) -> Tokens:
    """One mask stands for a run of hidden words, so a name's length makes no difference."""
    if hidden.isdisjoint(tokens):
        return tuple(tokens)
    kept: list[str] = []
    for token in tokens:
        if token not in hidden:
            kept.append(token)
        elif not kept or kept[-1] != MASK:
            kept.append(MASK)
    return tuple(kept)


def _same_opening(
    wordings: Sequence[_Wording], casts: Sequence[_Cast], first: Sequence[int]
) -> Iterator[set[int]]:
    """Sentences that agree up to the slot. After a stock phrase, their candidates must too."""
    sharing = defaultdict(list)
    for n, wording in enumerate(wordings):
        if len(wording.opening) >= _SHORTEST_OPENING:
            sharing[wording.opening].append(n)
    for opening, rows in sharing.items():
        distinct = {first[n] for n in rows}
        if len(distinct) <= _MOST_WITH_OPENING or len(opening) > _LONGEST_STOCK_PHRASE:
            yield distinct
            continue
        parts = defaultdict(set)
        for n in rows:
            parts[casts[n]].add(first[n])
        yield from (part for part in parts.values() if len(part) <= _MOST_WITH_OPENING)


def _same_cast(
    problems: Sequence[Problem],
    casts: Sequence[_Cast],
    loose: Sequence[bool],
    links: list[Link],
    copies: list[Link],
) -> Iterator[Link]:
    """Short or reworded twins may share little but their candidates, if those are rare."""
    sizes, family = Counter(casts), components(links, len(problems))
    # The names in a template say nothing, and each other family is linked through just one cast,
    # so that no chain of casts runs through the file.
    templates = {family[one] for one, two in copies if casts[one] != casts[two]}
    mixed = {family[one] for one, two in links if casts[one] != casts[two]}
    uses = Counter(key for key in zip(family, casts, strict=True) if key[0] in mixed)
    recurring = (key for key, count in uses.items() if count > 1 and key[0] not in templates)
    main = dict(sorted(recurring, key=lambda key: (sizes[key[1]], sorted(key[1]))))
    sharing = defaultdict(list)
    for n, candidates in enumerate(casts):
        if loose[n] and (family[n] not in mixed or main.get(family[n]) == candidates):
            sharing[candidates].append(n)
    for candidates, rows in sharing.items():
        is_rare = sizes[candidates] <= max(2, _RARE_CAST * len(problems))
        if not is_rare or len({family[n] for n in rows}) == 1:
            continue
        if sizes[candidates] <= _SMALL_CAST:
            yield from pairwise(rows)
            continue
        found = {n: units(problems[n].text) for n in rows}
        rows.sort(key=lambda n: (problems[n].text, problems[n].slot))
        for one, two in chain(nearby(rows), nearby(sorted(rows, key=lambda n: len(found[n])))):
            if family[one] != family[two] and overlap(found[one], found[two]) >= _CAST_OVERLAP:
                yield one, two


def _matches(wordings: Sequence[_Wording], copies: Sequence[Link], least: float) -> list[Link]:
    # A row stands for its copies, so that renaming a sentence many times changes no weight.
    tokens = {n: wording.nameless for n, wording in enumerate(wordings)}
    for original, copy in copies:
        if tokens.pop(copy) != tokens[original]:
            tokens[original] = wordings[original].frame
    if len(tokens) < 2:
        return []
    rows = sorted(tokens, key=lambda n: wordings[n].frame)
    return [(rows[a], rows[b]) for a, b in matching_rows([tokens[n] for n in rows], least)]

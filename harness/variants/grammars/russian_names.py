"""Russian personal names in their six cases. pymorphy3 misreads too many, such as Том and Марку."""

from collections import defaultdict

from harness.variants.grammars.base import Name
from harness.variants.language import GENDERS, Gender, Language

CASES = ("nomn", "gent", "datv", "accs", "ablt", "loct")
_VOWELS = "аеёиоуыэюя"
_HUSHING = "жшчщ"


class RussianNames:
    def __init__(self, rules: Language) -> None:
        self._irregular = rules.tables["irregular"]
        self._readings: dict[str, list[Name]] = defaultdict(list)
        for style, names in rules.names.items():
            for listed, gender in names.genders.items():
                for spelling in dict.fromkeys((listed, listed.replace("ё", "е"))):
                    name = Name(spelling, gender, style)
                    for form in self.all_forms(name):
                        self._readings[form].append(name)

    def readings(self, word: str) -> list[Name]:
        return self._readings.get(word, [])

    def read(self, word: str, gender: Gender | None) -> Name | None:
        """Александра is a woman, or a man in the genitive."""

        def unlikeliness(name: Name) -> tuple[bool, bool]:
            return bool(gender) and name.gender not in (gender, None), name.text != word

        return min(self.readings(word), key=unlikeliness, default=None)

    def forms(self, name: str, gender: Gender) -> dict[str, str]:
        irregular = self._irregular.get(name)
        forms = [name, *irregular.split()] if irregular else _regular_forms(name, gender)
        return dict(zip(CASES, forms, strict=True))

    def all_forms(self, name: Name) -> set[str]:
        genders = [name.gender] if name.gender else GENDERS
        return {form for gender in genders for form in self.forms(name.text, gender).values()}

    def cases(self, word: str, name: str, gender: Gender) -> set[str]:
        """The cases in which `name` has the form `word`."""
        return {case for case, form in self.forms(name, gender).items() if form == word}


def _regular_forms(name: str, gender: Gender) -> list[str]:
    stem, last = name[:-1], name[-1]
    if name.endswith("ия"):
        endings = "я и и ю ей и"
    elif last == "я":
        endings = "я и е ю ей е"
    elif last == "а" and stem[-1] not in _VOWELS:
        genitive = "и" if stem[-1] in f"гкх{_HUSHING}" else "ы"
        instrumental = "ей" if stem[-1] in f"ц{_HUSHING}" else "ой"
        endings = f"а {genitive} е у {instrumental} е"
    elif gender == "female" or last in _VOWELS:
        return [name] * len(CASES)
    elif last in "йь":
        endings = f"{last} я ю я ем {'и' if name.endswith('ий') else 'е'}"
    else:
        instrumental = "ем" if last in f"ц{_HUSHING}" else "ом"
        return [name + ending for ending in ("", "а", "у", "а", instrumental, "е")]
    return [stem + ending for ending in endings.split()]

"""Whatever changes a row changes the signature, with no number for anyone to raise."""

import json

import harness
from harness.results.signature import signatures
from harness.tasks import item_record
from harness.variants import filling, names, robust
from harness.variants.grammars import grammar_of


def signed(*arguments, **options):
    return signatures(harness.evaluate(*arguments, lang="en", limit=4, **options).run.record)


def test_other_names_give_another_benchmark(monkeypatch):
    before = signed(methods="first")
    assert signed(methods="first") == before

    def other_names(problem, people, grammar, seed, *rest):
        return names.draw_names(problem, people, grammar, seed + 1, *rest)

    monkeypatch.setattr(robust, "draw_names", other_names)
    assert signed(methods="first")["benchmark"] != before["benchmark"]


def test_another_fill_gives_another_system_only_where_fills_are_read(tiny_folder, monkeypatch):
    def systems():
        return [signed(tiny_folder("bert"), methods=m)["system"] for m in ("mlm", "mas")]

    before = systems()
    grammar = type(grammar_of("en"))
    fill = grammar.fill
    monkeypatch.setattr(filling, "_by_rules", filling._by_rules.__wrapped__)
    monkeypatch.setattr(grammar, "fill", lambda *given: fill(*given)._replace(suffix=" too."))
    assert [one == other for one, other in zip(before, systems(), strict=True)] == [False, True]


def test_controls_are_signed_and_bar_no_comparison():
    plain, controlled = (
        harness.evaluate(methods="first", limit=4, controls=c) for c in (False, True)
    )
    assert signatures(plain.run.record) != signatures(controlled.run.record)
    assert harness.compare(plain, controlled)[0].items == []


def test_other_training_items_under_one_name_give_another_system(tiny_folder, tmp_path):
    items, path, found = harness.load_task("wino6").items, tmp_path / "train.jsonl", set()
    for start in (0, 30):
        path.write_text("\n".join(json.dumps(item_record(i)) for i in items[start : start + 30]))
        task = harness.Task("few", "1", "all", items[100:104])
        found.add(signed(tiny_folder("bert"), task, "probe", train_task=path)["system"])
    assert len(found) == 2


def test_the_whole_hash_of_a_checkpoint_is_not_spent_on_its_prefix(tiny_folder):
    record = harness.evaluate(tiny_folder("bert"), methods="mas", limit=2).run.record
    assert f"revision:{record.system.revision[:18]}|" in signatures(record)["system"]

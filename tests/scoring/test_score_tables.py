from dataclasses import replace

import pytest

from harness.cli.console import out
from harness.cli.overview import print_overview
from harness.cli.score_tables import print_scores, print_tag_scores
from harness.scoring import score_by_tag, score_run
from harness.tables import percent_range
from tests.results.synthetic import make_run, row, simulated_rows, trained


@pytest.fixture
def printed(capsys, monkeypatch):
    monkeypatch.setattr(out, "_width", 80)

    def show(run):
        print_scores(run, score_run(run))
        return capsys.readouterr().out

    return show


def test_no_figure_is_cut_at_80_columns(printed):
    name = "kb+a-method-with-a-very-long-name"
    rows = list(simulated_rows({name: 0.99}, {"en": 600, "zh": 8}))
    rows[0] = replace(rows[0], choice=None, reason="tie")
    run = make_run(rows, {name: trained("en")})
    text = printed(run)
    assert "…" not in text
    for score in score_run(run):
        assert percent_range(score.ci95) in text
        assert percent_range(score.robust_ci95) in text
    assert "Trained on toy in en" in text
    assert "task:toy|version:1" in text


def test_notes_count_reasons_flags_and_who_answered(printed):
    rows = [row("a", by="kb", reason="owes"), row("b", by="mlm", flags=("[red]cut",))]
    text = printed(make_run([*rows, row("c", None, reason="no parse")]))
    assert "Answered by (m): kb 1; mlm 1." in text
    assert "Explained by (m): owes 1." in text
    assert "Abstentions (m): no parse 1." in text
    assert "Flagged items (m): [red]cut 1." in text


def test_tables_appear_only_when_they_have_something_to_say(printed):
    plain = printed(make_run([row("a")]))
    assert not any(word in plain for word in ("coverage", "Robustness", "Control"))
    assert "Control inputs" in printed(make_run([row("a"), row("a", variant="no-candidates")]))


def test_tag_table(capsys):
    print_tag_scores(score_by_tag(make_run([row("a", tags=("negation",))])))
    assert "negation m 1 100.0" in " ".join(capsys.readouterr().out.split())


def test_control_codes_are_spelt_out(printed):
    text = printed(
        make_run([row("a", lang="\x1b[2J", reason="\x9b1m\u202e")], model="\x1b]0;x\x07")
    )
    assert not set(text) & set("\x1b\x07\x9b\u202e")
    assert all(code in text for code in (r"\x1b[2J", r"\x9b1m", r"\x07"))


def test_twenty_languages_come_in_parts_with_no_figure_cut(printed, capsys):
    run = make_run(simulated_rows({"m": 0.8}, {f"l{number}": 600 for number in range(20)}))
    print_overview(run, score_run(run))
    text = capsys.readouterr().out
    assert (text.count("1,200"), text.count("\nitems"), text.count("…")) == (20, 3, 0)

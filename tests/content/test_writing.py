import pytest

from harness.content.writing import new_folder, write_file
from harness.errors import HarnessError


def test_a_failed_write_leaves_nothing(tmp_path):
    def fail_half_way():
        with new_folder(tmp_path / "run") as folder:
            (folder / "half").touch()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fail_half_way()
    assert not list(tmp_path.iterdir())


def test_a_folder_filled_meanwhile_is_not_overwritten(tmp_path):
    def race():
        with new_folder(tmp_path / "run") as folder:
            (folder / "rows").write_text("second")
            write_file(tmp_path / "run" / "rows", "first")

    with pytest.raises(HarnessError, match="Cannot write"):
        race()
    assert (tmp_path / "run" / "rows").read_text() == "first"

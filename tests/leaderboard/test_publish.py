import shutil
import subprocess
from types import SimpleNamespace
from unittest.mock import create_autospec

import huggingface_hub
import pytest
from huggingface_hub.utils import httpx

OWN_FILES = {"CNAME", "pages/about.html"}


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    command = ["git", "-C", folder, *identity, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


@pytest.fixture
def site(sample, tmp_path):
    shutil.copytree(sample.site, tmp_path / "site")
    (tmp_path / "site" / "private.txt").write_text("not part of the site")
    return tmp_path / "site"


@pytest.fixture
def remote(tmp_path, monkeypatch):
    """A bare repository with a `main` branch, which is `origin` of the current folder."""
    git(tmp_path, "init", "--bare", "remote.git")
    git(tmp_path, "init", "--initial-branch=main", "checkout")
    monkeypatch.chdir(tmp_path / "checkout")
    (tmp_path / "checkout" / "pages").mkdir()
    for name in OWN_FILES:
        (tmp_path / "checkout" / name).write_text("kept")
    git(".", "add", *OWN_FILES)
    git(".", "commit", "-m", "Start")
    git(".", "remote", "add", "origin", "../remote.git")
    git(".", "push", "origin", "main")
    return tmp_path / "remote.git"


def files(remote, branch):
    return set(git(remote, "ls-tree", "-r", "--name-only", branch))


def test_each_change_adds_a_commit_and_drops_stale_pages(cli, site, remote):
    assert cli("leaderboard", "publish", site, "--git", "origin").status == 0
    page = next((site / "entries").iterdir())
    built = {path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file()}
    assert files(remote, "gh-pages") == built - {"private.txt"}
    assert "up to date" in cli("leaderboard", "publish", site, "--git", remote).out
    page.unlink()
    assert cli("leaderboard", "publish", site, "--git", remote).status == 0
    assert f"entries/{page.name}" not in files(remote, "gh-pages")
    assert git(remote, "rev-list", "--count", "gh-pages") == ["2"]
    assert git(".", "status", "--short", "--branch") == ["##", "main"]


def test_a_branch_with_other_content_is_not_taken_unasked(cli, site, remote):
    command = ("leaderboard", "publish", site, "--git", "origin", "--branch", "main")
    assert "not a leaderboard" in cli(*command).err
    assert files(remote, "main") == OWN_FILES
    assert cli(*command, "--take-over").status == 0
    assert {*OWN_FILES, "index.html"} <= files(remote, "main")


def test_mistakes_are_explained(cli, site, remote, tmp_path):
    for arguments, message in [
        ((site,), "Name one destination"),
        ((tmp_path, "--git", remote), "not a built site"),
        ((site, "--git", tmp_path / "nowhere"), "Check the remote"),
        ((site, "--git", remote, "--branch", "a b"), "not a branch name"),
    ]:
        done = cli("leaderboard", "publish", *arguments)
        assert done.status == 2
        assert message in done.err


@pytest.fixture
def hub(monkeypatch):
    api = create_autospec(huggingface_hub.HfApi)
    monkeypatch.setattr(huggingface_hub, "HfApi", api)
    api.return_value.space_info.return_value = SimpleNamespace(sdk="static", card_data=None)
    return api.return_value


def test_a_new_space_is_static_and_gets_only_the_site(cli, site, hub):
    hub.repo_exists.return_value = False
    assert cli("leaderboard", "publish", site, "--space", "owner/board").status == 0
    assert hub.create_repo.call_args.kwargs["space_sdk"] == "static"
    uploaded = hub.upload_folder.call_args.kwargs["allow_patterns"]
    assert "index.html" in uploaded
    assert "private.txt" not in uploaded


def test_a_space_with_other_content_or_no_connection_is_refused(cli, site, hub):
    hub.list_repo_files.return_value = ["README.md", "app.py"]
    assert "not a leaderboard" in cli("leaderboard", "publish", site, "--space", "owner/app").err
    assert "OWNER/NAME" in cli("leaderboard", "publish", site, "--space", "app").err
    hub.repo_exists.side_effect = httpx.ConnectError("no route")
    assert "hf auth login" in cli("leaderboard", "publish", site, "--space", "owner/app").err
    hub.upload_folder.assert_not_called()


@pytest.mark.parametrize(
    ("sdk", "card"),
    [("gradio", {}), ("docker", {}), ("static", {"app_file": "dist/index.html"})],
)
def test_a_space_that_would_not_serve_the_site_is_not_taken_over(cli, site, hub, sdk, card):
    card_data = huggingface_hub.SpaceCardData(sdk=sdk, **card)
    hub.space_info.return_value = SimpleNamespace(sdk=sdk, card_data=card_data)
    done = cli("leaderboard", "publish", site, "--space", "owner/app", "--take-over")
    assert (done.status, "would not show the site" in done.err) == (2, True)
    hub.upload_file.assert_not_called()
    hub.upload_folder.assert_not_called()


@pytest.mark.parametrize("failing", ["upload_file", "upload_folder"])
def test_a_failed_first_upload_can_be_tried_again(cli, site, hub, failing):
    present, commits = set(), []

    def commit(*names):
        present.update(names)
        commits.append(names)

    def fail(**_):
        if failing == "upload_folder":
            commit("entries/the-first-batch.html")
        raise httpx.ConnectError("no route")

    starter = ".gitattributes", "README.md", "index.html", "style.css"
    hub.repo_exists.side_effect = lambda *_, **__: bool(commits)
    hub.create_repo.side_effect = lambda *_, **__: commits or commit(*starter)
    hub.list_repo_files.side_effect = lambda *_, **__: list(present)
    hub.list_repo_commits.side_effect = lambda *_, **__: commits
    hub.upload_file.side_effect = lambda path_in_repo, **_: commit(path_in_repo)
    command, upload = ("leaderboard", "publish", site, "--space", "a/b"), getattr(hub, failing)
    working, upload.side_effect = upload.side_effect, fail
    assert cli(*command).status == 2
    upload.side_effect = working
    assert cli(*command).status == 0


def test_an_edited_starter_page_is_somebodys_work(cli, site, hub):
    hub.list_repo_files.return_value = ["README.md", "index.html", "style.css"]
    hub.list_repo_commits.return_value = ["Update index.html", "initial commit"]
    assert "not a leaderboard" in cli("leaderboard", "publish", site, "--space", "a/b").err

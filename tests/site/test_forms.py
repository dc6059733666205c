"""The site's pages without a browser: requests go in, and parts come out."""

import json
import subprocess
import sys

import pytest

from bpe import limits
from bpe.site import worker
from bpe.site.forms import MENU, Host
from bpe.teaching.exercises.exercises import LEVELS
from bpe.teaching.exercises.kinds import KINDS
from bpe.teaching.lesson import plan
from bpe.teaching.texts.examples import PRESETS

HOST = Host(())


class Visit:
    """One page, with its work passed through JSON as the browser passes it."""

    def __init__(self, page, work=(), host=HOST):
        self.page, self.work, self.host = page, dict(work), host
        self.ask()

    def ask(self, *action, **changes):
        work = {name: {"values": values} for name, values in self.work.items()}
        work.setdefault(self.page, {})["changes"] = changes
        request = json.dumps({"page": self.page, "work": work, "action": action})
        self.answer = json.loads(json.dumps(worker.answer(json.loads(request), self.host)))
        self.work = self.answer["work"]
        return self

    def all(self, kind, parts=None):
        for part in self.answer["parts"] if parts is None else parts:
            yield from [part] if part["kind"] == kind else self.all(kind, part.get("parts", []))

    def said(self, tone):
        parts = (part for part in self.all("Say") if part["tone"] == tone)
        return " ".join(f"{part['title']} {part['text']}".strip() for part in parts)

    def press(self, label):
        return self.ask(*next(one["action"] for one in self.all("Button") if one["label"] == label))

    @property
    def player(self):
        [player] = self.all("Player")
        return player

    @property
    def ids(self):
        return json.loads(next(self.all("Picture"))["ids"])


def test_the_worker_needs_nothing_that_the_site_lacks():
    code = (
        "import sys; at_start = set(sys.modules); "
        "import bpe.site.worker, bpe.teaching.checker.marks; print(*sys.modules.keys() - at_start)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    outside = {name.split(".")[0] for name in loaded.stdout.split()} - sys.stdlib_module_names
    allowed = {"bpe", "numpy", "regex", "cachetools", "platformdirs", "webencodings"}
    assert {name for name in outside if not name.startswith("_")} <= allowed


@pytest.mark.parametrize("key", [key for key, one in PRESETS.items() if not one.base])
def test_every_example_trains_and_encodes(key):
    train = Visit("train").ask(example=key)
    assert train.player["replay"]["total"] == len(PRESETS[key].trace().steps)
    assert Visit("encode", train.work).ask(tab="replay").player


def test_a_pick_changes_the_run_until_it_is_undone_and_encode_follows():
    train = Visit("train").ask(source="counts", counts="ab 3, cd 2", merges=1)
    assert Visit("encode", train.work).ask(text="abcd").ids == [256, 99, 100]
    train.ask("pick", 0, [99, 100])
    assert Visit("encode", train.work).ask(text="abcd").ids == [97, 98, 256]
    assert train.player["undo_label"]
    assert not train.ask("undo").player["undo_label"]


def test_a_new_text_drops_the_selection():
    encode = Visit("encode").ask(text="one two three").ask(selected=[2, 3])
    assert encode.work["encode"]["selected"] == [2, 3]
    assert encode.ask(text="four five six").work["encode"]["selected"] == []


def test_a_tables_own_marker_becomes_the_setting():
    train = Visit("train").ask(source="counts", counts="l o w </w> 5\nl o w e r </w> 2")
    assert train.work["train"]["end_of_word"] == "</w>"


def test_a_real_vocabulary_encodes_and_can_be_gone_on_from(real):
    host = Host(("cl100k_base",), real)
    assert Visit("encode", host=host).ask(name="cl100k_base", text="hello world").ids == [
        15339,
        1917,
    ]
    [example] = (key for key, one in PRESETS.items() if one.base == "cl100k_base")
    assert Visit("train", host=host).ask(example=example).player["replay"]["total"]
    assert Visit("encode").ask(name="cl100k_base").said("error")


def test_a_link_holds_what_is_on_screen_and_no_other_text_or_answer():
    train = Visit("train").ask(text="secret secret").ask(source="counts", counts="ab 3")
    assert "secret" not in str(Visit("encode", train.work).answer["link"])
    assert train.answer["link"]["train"]["counts"] == "ab 3"
    exercises = Visit("exercises").ask(answer="4242").press("Check")
    assert exercises.answer["link"] == {
        "exercises": {"seed": 1, "level": "easy", "exercise": "count"}
    }


@pytest.mark.parametrize("page", MENU)
def test_no_value_in_any_field_gives_a_traceback(page):
    odd = ["", "<b>\r\n\x00\ud800(", "x" * (limits.SITE_TEXT + 1), -1, 10**12, True, None, [[]], {}]
    for field in Visit(page).work[page]:
        for value in odd:
            try:
                visit = Visit(page).ask(**{field: value})
            except worker.UnusableError:
                continue
            is_shown = any(box["name"] == field for box in visit.all("Box"))
            assert visit.said("error") or not (is_shown and value == odd[2]), field


@pytest.mark.parametrize("level", LEVELS)
def test_every_exercise_can_be_worked_or_revealed_and_leads_to_the_next(level):
    visit = Visit("exercises").ask(level=level, seed=202)
    for kind in KINDS:
        assert visit.work["exercises"]["exercise"] == kind
        if pairs := [one["label"] for one in visit.all("Button") if " + " in one["label"]]:
            assert any(visit.press(pair).said("success") for pair in pairs)
        else:
            assert not visit.ask(answer="9999").press("Check").said("success")
        assert "Answer:" in visit.press("Show the answer").said("info")
        visit.press("Next exercise")


def test_starting_again_forgets_the_merges_that_were_chosen():
    visit = Visit("exercises").ask(exercise="merge")
    offered = [one["label"] for one in visit.all("Button")]
    assert any(visit.press(pair).said("success") for pair in offered if " + " in pair)
    assert [one["label"] for one in visit.press("Start again").all("Button")] == offered


def test_a_corpus_that_could_be_a_table_gets_no_verdict_until_that_is_settled():
    visit = Visit("check").ask(corpus_form="text", corpus="low 5\nnewest 6", merges="n e")
    assert not list(visit.all("Player"))
    assert visit.press("Word counts").said("success")


def homework(title):
    [link] = (link for link in plan.HOMEWORK_TASKS if link.text == title)
    return Visit("check", worker.work_of(link, HOST))


def test_the_homework_states_its_merges_and_its_faulty_list_ignores_counts():
    assert homework("Write a trainer").work["check"]["merge_count"] == 40
    faulty = homework("Explain a fault")
    assert "word counts ignored" in faulty.said("info")
    assert faulty.player


def test_only_the_steps_that_the_site_lacks_need_the_full_app():
    cells = (
        cell for table in Visit("teachers").all("Table") for row in table["rows"] for cell in row
    )
    lacking = [cell["text"] for cell in cells if cell["kind"] == "Link" and "address" not in cell]
    assert lacking[:3] == ["BPE-dropout", "Their questions", "Choose a size"]
    assert len(lacking) == 4  # and the worksheet


@pytest.mark.parametrize(
    ("function", "code", "tone", "found"),
    [
        ("train", "from bpe.reference import train", "success", ""),
        ("train", "def train(text, merges):\n    return 1 / 0", "warning", "line 2"),
        ("train", "x = 1\nimport nothing_such", "error", "line 2"),
        ("train", "\n\ndef train(:", "error", "line 3"),
        ("train", "raise SystemExit", "error", "line 1"),
        ("encode", "def train(): pass", "error", "encode"),
        ("encode", "encode = lambda text: list(text.encode())", "warning", ""),
        (
            "encode",
            "import bpe.reference as r\nencode = lambda t: r.encode(t, MERGES)",
            "success",
            "",
        ),
    ],
)
def test_a_program_runs_only_when_asked_and_its_fault_is_placed(function, code, tone, found):
    visit = Visit("program", host=Host(())).ask(function=function, code=code)
    assert not visit.said(tone)
    said = visit.press("Test my program").said(tone)
    assert said
    assert found in said

"""The player's own behaviour: Predict, scrolling, keys, and records that BPE did not make."""

import pytest
from playwright.sync_api import expect

import bpe
from bpe.display import player, sentences, web
from bpe.display.legend import Legend
from bpe.display.stretch import Pages, Recut
from bpe.teaching.texts.examples import OPENING_TEXT, PROSE, TEXTBOOK
from tests.browser.driving import ROOT, App
from tests.needs import missing

TIED = {"source": "counts", "counts": "ab 3\ncd 3\nef 2"}
LETTERS = "".join(f"{chr(letter)}\n" for letter in range(65, 91))
A, B, C, AB, BC = 97, 98, 99, 256, 257


@pytest.fixture(scope="module")
def reader(browser):
    with App(browser, "file:") as opened:
        yield opened


@pytest.fixture
def shown(reader, tmp_path):
    """Opens what `bpe.show` draws as a saved page, which needs no server."""

    def show(*subject):
        [file] = bpe.show(*subject).save(tmp_path / "player.html")
        reader.page.goto(file.as_uri())
        return reader

    yield show
    reader.page.emulate_media(color_scheme="light", reduced_motion="no-preference")
    assert reader.complaints == []


class Pruning(player.Replay):
    """A made-up algorithm: it cuts "abc" as ab c, skips a step, and then cuts it as a bc."""

    name, total = "pruning", 3
    wording = player.Wording("removal", "Cuts", "Removed", "Which?", " is ", "removals", "loss")
    tokenizer = bpe.train({"ab": 2, "bc": 1}).tokenizer()

    def __init__(self):
        recuts = {"abc": [Recut(3, 0, 1, A), Recut(3, 1, 3, BC)]}
        explanation = self.tokenizer.explain("abc")
        self.pages = Pages(explanation.layout, explanation.record, recuts=recuts)

    def legend(self):
        return Legend(self.tokenizer)

    def frame(self, step):
        candidates = [
            player.Candidate([A, B, C], "1/20", 1, True, "skipped"),
            player.Candidate([AB], "−3.2", 0.5, False, "next"),
        ]
        return player.Frame(f"At {step}.", candidates, {"cuts": "2"})

    def change(self, step):
        return f"removal {step}", sentences.token(AB)

    def height(self, step):
        return 9.5 - step


def test_the_player_replays_an_algorithm_that_it_has_never_heard_of(reader, tmp_path):
    file, page = tmp_path / "player.html", reader.page
    file.write_text(web.page(player.window(Pruning()), {}), encoding="utf-8")
    page.goto(file.as_uri())
    expect(page.locator(".bar")).to_have_text(["abc1/20 skipped", "ab−3.2 next"])
    expect(page.locator(".figures > *")).to_have_text(["0 of 3 removals", "2 cuts", "9.50 loss"])
    expect(page.locator(".curve-label", has_text="loss")).to_be_visible()
    seen = []
    for key in ["ArrowRight"] * 3 + ["ArrowLeft"] * 2:
        seen.append((reader.ids(), page.locator(".next-pair").all_text_contents()))
        reader.press(key)
    assert seen == [
        ([A, B, C], ["ab"]),
        ([AB, C], []),
        ([AB, C], ["abc"]),
        ([A, BC], []),
        ([AB, C], ["abc"]),
    ]
    assert reader.complaints == []


def test_a_click_on_a_bar_answers_in_predict_and_else_picks_only_its_pair(app):
    page = app.open(training=TIED, display={"predict": True}).page
    page.locator(".bar", has_text="ef").dblclick()
    page.locator(".bar", has_text="cd").press(" ")
    expect(app.settle().page.locator("[data-guess] .pair")).to_have_text("ef")
    expect(page.locator("[data-mark=next] .pair")).to_have_text("ab")
    expect(app.sentence.locator(".token")).to_have_text(["e", "f", "a", "b", "ab"])
    expect(app.slider).to_have_value("0")

    app.press("v").page.locator(".bar", has_text="ef").dblclick()
    expect(app.settle().page.locator(".merge .token")).to_have_text(["e", "f", "ef"])
    expect(page.locator("[data-mark=next] .pair")).to_have_text("ab")

    # An answer that has been revealed does not carry over to another example.
    app.press("v", "ArrowRight")
    expect(page.locator("[data-mark=next]")).to_have_count(1)
    app.click("Examples").click(TEXTBOOK["hugging-face"].title)
    expect(page.locator(".player .pane")).to_contain_text("hugs")
    expect(page.locator("[data-mark=next], .next-pair")).to_have_count(0)
    assert set(page.locator(".bar .figure").all_inner_texts()) <= {"?", "? "}


def test_the_text_scrolls_to_the_pair_and_counts_the_places_out_of_view(shown):
    page = shown(bpe.train(f"{LETTERS}zq zq zq\n{LETTERS}zq")).page
    expect(page.locator(".next-pair").first).to_be_in_viewport()
    expect(page.locator(".more")).to_contain_text(" 1 ")


def test_arrows_step_after_a_tab_is_clicked_but_move_between_tabs_for_the_keyboard(app):
    app.open("encode").click("Replay", "tab").press("ArrowRight")
    expect(app.slider).to_have_value("1")
    app.press("Tab").page.get_by_role("tab", name="Replay").press("ArrowRight")
    expect(app.page.get_by_role("tab", name="Hidden characters")).to_be_focused()
    app.open("learn", learn={"chapter": "ties"}).click("greatest", "radio").press("ArrowRight")
    expect(app.page.locator(".merge .token")).to_have_text(["s", "t", "st"])
    expect(app.page.get_by_label("Show tokens as")).to_be_hidden()


def test_the_stages_scroll_to_the_clicked_token_however_long_it_is(app):
    long = "x" * 256
    training = {"text": f"{long} {long}", "split": "none"}
    app.open("encode", training=training, encoding={"text": "é" * 20 + long})
    app.page.locator(".beside .token.long").first.click()
    expect(app.settle().page.locator(".stages .chosen .token")).to_contain_text("xxxx")
    app.page.locator(".stage").last.scroll_into_view_if_needed()
    for content in (".chosen .token", ".cell:last-child > *", ".of-word > :text('xxxx')"):
        expect(app.page.locator(f".stages {content}")).to_be_in_viewport()


def test_unigram_cuts_words_anew_in_both_directions_and_takes_a_pick(app):
    hugs = {"source": "counts", "counts": "hug 10, pug 5, pun 12, bun 4, hugs 5"}
    app.open(training={"algorithm": "unigram", **hugs})
    tokens = app.page.locator(".player .pane .token")
    start = ["hug", "p", "ug", "p", "un", "b", "un", "h", "ugs"]
    expect(tokens).to_have_text(start)
    app.press("ArrowRight", "ArrowRight")  # hu goes, and then ug
    expect(tokens).to_have_text(["hug", "pu", "g", *start[3:]])
    app.press("Home").settle()
    expect(tokens).to_have_text(start)
    app.page.locator(".bar", has_text="23.51").click()
    expect(tokens).to_have_text(["h", "ug", *start[1:]])


def test_the_player_follows_a_pair_to_its_page_and_jumps_beyond_its_opening_window(app):
    text = LETTERS * 110 + PROSE
    app.open(training={"text": text, "merges": 60})
    expect(app.page.locator(".next-pair")).to_have_count(0)
    app.press("End")
    expect(app.page.locator(".player:not(.waiting) .merge").last).to_contain_text("60")
    app.press("ArrowLeft").click("Go to the page of the next merge")
    expect(app.page.locator(".next-pair").first).to_be_in_viewport()
    ids = bpe.train(text, 59).tokenizer().encode(PROSE)
    assert app.ids()[-len(ids) :] == ids


# Press → and report at once, before any frame has been drawn.
STEP = """() => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight", bubbles: true }));
  const texts = (selector) => [...document.querySelectorAll(selector)].map((e) => e.textContent);
  const moving = new Set(document.getAnimations().map(({ effect }) => effect.target.classList[0]));
  return [texts(".pane .token"), texts(".ghost .token"), [...moving].sort()];
}"""


def test_a_merge_is_seen_to_happen_but_nothing_waits_for_it(shown):
    trace, tokens = bpe.train({"ab": 3, "cd": 2}), ["ab", "c", "d"]
    app = shown(trace)
    assert app.page.evaluate(STEP) == [tokens, ["a", "b"], ["face", "ghost", "token"]]
    expect(app.page.locator(".ghost")).to_have_count(0)
    app.page.emulate_media(reduced_motion="reduce")
    assert shown(trace).page.evaluate(STEP) == [tokens, [], []]


def test_play_passes_over_the_removals_that_change_no_cut(browser):
    trace = bpe.train_unigram(OPENING_TEXT)
    quiet = next(k for k, step in enumerate(trace.steps) if step.recut)
    with App(browser, "file:") as app:  # of its own, since its clock is stopped
        app.page.set_content(web.page(bpe.show(trace).picture, {}))
        app.page.locator(".bar").first.wait_for()
        app.page.clock.install()
        app.page.clock.pause_at(app.page.evaluate("Date.now() / 1000 + 5"))
        app.press(" ").page.clock.run_for(300)
        assert int(app.page.get_by_role("slider").input_value()) == quiet > 100
        expect(app.page.locator(".next-pair").first).to_be_visible()


def test_the_tokens_added_to_a_base_are_told_from_its_own(shown):
    base = bpe.train("low low").tokenizer(2)
    app = shown(bpe.train("lower lower low", 1, base=base)).press("End")
    expect(app.page.locator(".pane .token.new")).to_have_text(["lowe", "lowe"])
    expect(app.page.locator(".pane .look-base")).to_have_text(["r", "␣", "r", "␣", "low"])


def test_the_keyboard_alone_reaches_an_option_a_token_and_an_answer(shown):
    app = shown(bpe.train({"ab": 3, "cd": 2}))

    def tab_to(target):
        for _ in range(20):
            if app.press("Tab") and target.evaluate("one => one === document.activeElement"):
                return app
        pytest.fail(f"Tab never reaches {target}")

    tab_to(app.page.get_by_role("button", name="Options")).press("Enter")
    tab_to(app.page.get_by_label("Show tokens as")).press("End")
    expect(app.page.locator(".pane .token")).to_have_text(["97", "98", "99", "100"])
    tab_to(app.page.get_by_role("button", name="Predict")).press("Enter")
    tab_to(app.page.locator(".pane")).press("ArrowDown", "ArrowDown")
    expect(app.page.get_by_role("tooltip")).to_contain_text("98")
    tab_to(app.page.locator(".bar", has_text="99")).press("Enter")
    expect(app.page.locator("[data-guess]")).to_be_focused()
    expect(app.page.locator("[data-mark=next] .pair")).to_have_text("9798")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_no_fault_in_any_mode(shown, theme):
    axe = ROOT / "node_modules/axe-core/axe.min.js"
    if not axe.exists():
        missing("axe-core is not installed: run `npm install`")
    base = bpe.train("the the").tokenizer()
    app = shown(bpe.train(OPENING_TEXT[60:], base=base))
    app.page.emulate_media(color_scheme=theme, reduced_motion="reduce")
    app.page.evaluate(axe.read_text("utf-8"))
    for keys in (["End", "ArrowLeft"], ["v", "c", "p"]):
        found = app.press(*keys).page.evaluate("axe.run({ resultTypes: ['violations'] })")
        assert [(one["id"], one["nodes"][0]["html"]) for one in found["violations"]] == []
    app.press("p")


def test_every_wrapped_row_of_aligned_tokenizers_has_its_name(browser, tmp_path):
    rows = {"early": bpe.train(PROSE, 5), "late": bpe.train(PROSE, 200)}
    [file] = bpe.show(rows, "the quick brown fox jumps over it").save(tmp_path / "rows.html")
    with App(browser, "file:", (390, 800)) as app:
        app.page.goto(file.as_uri())
        tops = "all => [...new Set(all.map((one) => Math.round(one.getBoundingClientRect().top)))]"
        lines = app.page.locator(".line > .column").evaluate_all(tops)
        expect(app.page.locator(".row-names > .column")).to_have_count(len(lines))
        assert app.page.locator(".row-names > .column").evaluate_all(tops) == lines
        assert len(lines) > 1

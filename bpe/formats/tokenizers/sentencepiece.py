"""`sentencepiece`: a .model file, with BPE or Unigram. It is read, but not written.

Alone, it gives the ids of the sentencepiece library. In a model's folder it gives those of
transformers, which makes a tokenizer.json of it.
"""

from dataclasses import replace
from functools import cache
from typing import Any, Literal, NamedTuple

from bpe import limits
from bpe.engine.models.alphabet import Alphabet, Letter
from bpe.engine.models.bpe import Ranks
from bpe.engine.models.unigram import Unigram
from bpe.engine.pipeline import normalisers
from bpe.engine.pipeline.decoders import SPACE_MARK, Sentencepieces, fallback_byte
from bpe.engine.pipeline.normalisers import Normaliser, Prepend, Replace, ReplacePattern
from bpe.engine.pipeline.specials import Ends, Special
from bpe.engine.pipeline.splits import as_split
from bpe.engine.tokenizer import Tokenizer
from bpe.errors import quoted
from bpe.formats.notes import note
from bpe.formats.tokenizers import building, export, model_classes
from bpe.formats.tokenizers.model_settings import ModelSettings
from bpe.formats.tokenizers.reading import DamagedError, Json, TokenizerFile, expect_id, unsupported

_UNIGRAM, _BPE = 1, 2
# The fields of the protocol buffer that decide ids and text: number, name, type and default.
_SCHEMA: dict[str, list[tuple[int, str, str, str | None]]] = {
    "Piece": [(1, "text", "bytes", None), (2, "score", "float", None), (3, "type", "int32", "1")],
    "Trainer": [
        (3, "model_type", "int32", "1"),
        (24, "treat_whitespace_as_suffix", "bool", None),
        (35, "byte_fallback", "bool", None),
        (44, "unk_surface", "bytes", r" \342\201\207 "),  # ⁇ between spaces
        (46, "bos_piece", "bytes", "<s>"),
        (47, "eos_piece", "bytes", "</s>"),
    ],
    "Normaliser": [
        (2, "precompiled_charsmap", "bytes", None),
        (3, "add_dummy_prefix", "bool", "true"),
        (4, "remove_extra_whitespaces", "bool", "true"),
        (5, "escape_whitespaces", "bool", "true"),
    ],
    "Model": [
        (1, "pieces", "Piece", None),
        (2, "trainer", "Trainer", None),
        (3, "normaliser", "Normaliser", None),
        (5, "denormaliser", "Normaliser", None),
    ],
}


class _Pieces(NamedTuple):
    """The id of each piece, by its text, for each type of piece. The file numbers these from 1."""

    normal: dict[str, int]
    unknown: dict[str, int]
    control: dict[str, int]
    user_defined: dict[str, int]
    unused: dict[str, int]
    byte: dict[str, int]


def matches(source: TokenizerFile) -> bool:
    """Say whether a file begins as a model does: with a piece, its text and then its score."""
    data = source.data[:300]
    return len(data) > 8 and data[0] == data[2] == 0x0A and data[4 + data[3] :].startswith(b"\x15")


def read(source: TokenizerFile) -> Tokenizer:
    """Read a SentencePiece model."""
    proto = _parse(source.data)
    tokens = building.by_id(enumerate(piece.text for piece in proto.pieces))
    if len(set(tokens.values())) < len(tokens):
        raise DamagedError("it lists a piece twice")
    rows = [(piece.type, piece.text.decode(), id) for id, piece in enumerate(proto.pieces)]
    pieces = _Pieces(*({name: id for t, name, id in rows if t == type} for type in range(1, 7)))
    _check_options(proto, pieces)
    if settings := ModelSettings.beside(source):
        if source.in_folder:
            return _as_transformers(proto, pieces, settings)
        note(
            f"{quoted(source.name)} was read alone, as SentencePiece reads it. For the ids that "
            "transformers gives with the settings beside it, load their folder."
        )
    specials = [Special(name, id, never=True) for name, id in pieces.control.items()]
    if proto.trainer.model_type == _BPE:
        options = {"always": True, "normalized": True, "verbatim": True}
        specials += [Special(name, id, **options) for name, id in pieces.user_defined.items()]
    control_ids = {name.encode(): (id,) for name, id in pieces.control.items()}
    start, end = proto.trainer.bos_piece, proto.trainer.eos_piece
    tokenizer = Tokenizer(
        vocabulary=building.with_specials(tokens, specials),
        specials=tuple(specials),
        normalisers=_normalisers(proto.normaliser, tuple(pieces.user_defined)),
        splits=(as_split("none"),),
        model=_model(proto, pieces),
        ends=Ends(control_ids.get(start, ()), control_ids.get(end, ())),
        decoders=(_decoder(proto, pieces),),
    )
    return building.checked(tokenizer)


def _parse(data: bytes) -> Any:
    from google.protobuf.message import DecodeError

    try:
        proto = _model_class().FromString(data)
        b" ".join([proto.trainer.unk_surface, *(piece.text for piece in proto.pieces)]).decode()
    except (DecodeError, UnicodeDecodeError):
        raise DamagedError("it is a SentencePiece model that is cut short or damaged") from None
    if not proto.HasField("normaliser"):  # it comes after the pieces
        raise DamagedError("it is a SentencePiece model that is cut short")
    return proto


@cache
def _model_class() -> Any:
    """Have the protobuf library make a class from `_SCHEMA`. It skips the fields not named."""
    from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

    file = descriptor_pb2.FileDescriptorProto(name="model.proto")
    for message, fields in _SCHEMA.items():
        described = file.message_type.add(name=message)
        for number, name, kind, default in fields:
            label = "LABEL_REPEATED" if name == "pieces" else "LABEL_OPTIONAL"
            typing = {"type_name": kind} if kind in _SCHEMA else {"type": f"TYPE_{kind.upper()}"}
            described.field.add(
                number=number, name=name, label=label, default_value=default, **typing
            )
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))


def _check_options(proto: Any, pieces: _Pieces) -> None:
    kind = proto.trainer.model_type
    lacking = {
        "a model of whole words or of characters": kind not in (_UNIGRAM, _BPE),
        "treat_whitespace_as_suffix": proto.trainer.treat_whitespace_as_suffix,
        "a denormalisation rule": proto.denormaliser.precompiled_charsmap,
        "BPE with unused pieces": kind == _BPE and pieces.unused,
    }
    for option in filter(lacking.get, lacking):
        raise unsupported(option)
    if len(pieces.unknown) != 1:
        raise DamagedError("it should have exactly one unknown piece")
    building.check_scores(piece.score for piece in proto.pieces)


def _model(proto: Any, pieces: _Pieces) -> Ranks | Unigram:
    [unknown_id], listed = pieces.unknown.values(), pieces.byte.items()
    scores = {id: proto.pieces[id].score for id in pieces.normal.values()}
    fallback = {data[0]: id for name, id in listed if (data := fallback_byte(name.encode()))}
    if not proto.trainer.byte_fallback:
        fallback = {}
    elif len(fallback) < 256:
        raise DamagedError("it sets byte_fallback, but some bytes have no piece")
    if proto.trainer.model_type == _UNIGRAM:
        # A user-defined piece always wins, through a score above any real one.
        scores |= {id: 0.1 * (len(name.encode()) - 1) for name, id in pieces.user_defined.items()}
        ids = pieces.normal | pieces.user_defined
        return Unigram(ids, scores, unknown_id, fallback, float32=True)
    letters: dict[Letter, int] = {name: id for name, id in pieces.normal.items() if len(name) == 1}
    if lacking := set("".join(pieces.normal)) - letters.keys():
        raise unsupported(f"{quoted(min(lacking))} within a piece but not as a piece of its own")
    alphabet = Alphabet("characters", letters, unknown_id, fallback=fallback, fuse_unknown=True)
    # Pieces with equal scores get equal ranks, so that the leftmost merges first.
    rank_of = {score: rank for rank, score in enumerate(sorted(set(scores.values()), reverse=True))}
    tokens = {id: name.encode() for name, id in pieces.normal.items()}
    return Ranks(alphabet, tokens, False, {id: rank_of[score] for id, score in scores.items()})


def _normalisers(spec: Any, protected: tuple[str, ...]) -> tuple[Normaliser, ...]:
    space = SPACE_MARK if spec.escape_whitespaces else " "
    steps: list[Normaliser] = []
    if spec.precompiled_charsmap:
        steps.append(normalisers.CharacterMap(spec.precompiled_charsmap, protected=protected))
    if spec.remove_extra_whitespaces:
        steps.append(ReplacePattern(r"\A +| (?<=  ) *", ""))
    if spec.add_dummy_prefix:
        steps.insert(len(steps) if spec.remove_extra_whitespaces else 0, Prepend(" "))
    if spec.escape_whitespaces:
        steps.append(Replace(" ", space))
    if spec.remove_extra_whitespaces:
        steps.append(ReplacePattern(rf"{space}(?<!{space}{space}){space}*+\Z", ""))
    return tuple(steps)


def _decoder(proto: Any, pieces: _Pieces) -> Sentencepieces:
    leading: Literal["kept", "first dropped", "all dropped"] = "kept"
    if proto.normaliser.remove_extra_whitespaces:
        leading = "all dropped"
    elif proto.normaliser.add_dummy_prefix:
        leading = "first dropped"
    return Sentencepieces(
        silent_ids=frozenset(pieces.control.values()),
        byte_ids=frozenset(pieces.byte.values()),
        unknown_id=min(pieces.unknown.values()),
        unknown_text=proto.trainer.unk_surface.decode(),
        leading_spaces=leading,
    )


# The tokenizer.json that transformers makes of a model


def _as_transformers(proto: Any, pieces: _Pieces, settings: ModelSettings) -> Tokenizer:
    evident = model_classes.T5 if "extra_ids" in settings.values else None
    rules = settings.model_class(".model", evident)
    rows = [(piece.text.decode(), piece.score) for piece in proto.pieces]
    [unknown], whole = pieces.unknown, pieces.control | pieces.user_defined
    added = [{"content": n, "special": n in pieces.control} for n, _ in rows if n in whole]
    if rules is model_classes.XLM_R:  # fairseq's numbering, in which every piece is one further on
        rows[:3] = [(name, 0.0) for name in ("<s>", "<pad>", "</s>", "<unk>")]
        rows, unknown = [*rows, ("<mask>", 0.0)], "<unk>"
    if rules is model_classes.T5:  # the tokens that stand for gaps in a text count down
        count = min(expect_id((rules.defaults | settings.values)["extra_ids"]), limits.SPECIALS)
        gaps = [f"<extra_id_{number}>" for number in reversed(range(count))]
        rows += [(name, 0.0) for name in gaps]
        added += [{"content": name, "special": True} for name in gaps]
    ids = {name: id for id, (name, _) in enumerate(rows)}
    model: Json = {"byte_fallback": rules in (model_classes.LLAMA, model_classes.GEMMA)}
    if proto.trainer.model_type == _BPE:
        model |= {"type": "BPE", "vocab": ids, "merges": _merges(dict(rows))}
        model |= {"unk_token": unknown, "fuse_unk": True}
    else:
        model |= {"type": "Unigram", "vocab": [[n, 0] for n, _ in rows], "unk_id": ids.get(unknown)}
    character_map = {"character_map": export.to_base64(proto.normaliser.precompiled_charsmap)}
    settings = replace(settings, values=settings.values | character_map)
    tokenizer = settings.converted(rules, model, added)
    if not isinstance(tokenizer.model, Unigram):
        return tokenizer
    # The scores go in last, as reading them from a document would round them and so change ties.
    scores = {id: score for id, (_, score) in enumerate(rows)}
    return replace(tokenizer, model=replace(tokenizer.model, scores=scores))


def _merges(scores: dict[str, float]) -> list[tuple[str, str]]:
    """List every way to join two pieces into a third: by score, and the longer halves first."""
    cuts = ((name[:cut], name[cut:]) for name in scores for cut in range(1, min(len(name), 200)))
    pairs = [(left, right) for left, right in cuts if left in scores and right in scores]
    return sorted(pairs, key=lambda pair: (-scores["".join(pair)], -len(pair[0]), -len(pair[1])))

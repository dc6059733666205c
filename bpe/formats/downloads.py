"""Downloading a rank file from an address, or a tokenizer's files from the Hugging Face hub.

The libraries that download are imported only when a download is asked for.
"""

import contextlib
import errno
import io
import tempfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from bpe import limits
from bpe.engine.work import Progress, silent
from bpe.errors import BPEError
from bpe.formats import registry
from bpe.formats.tokenizers.reading import COMPANIONS, TOKENIZER_JSON

_SECONDS_TO_WAIT = 5  # for a rank file's server; the hub's library has settings of its own
# The sets of files in which a repository usually holds its tokenizer, the best first.
_USUAL_FILES = [
    [name, *format.partners(name)[:1]]
    for name, format in registry.USUAL_NAMES
    if format.on_hub and "*" not in name
]
_NO_ROOM = errno.ENOSPC, errno.EDQUOT
_SET_TOKEN = "set HF_TOKEN to an access token of an account that may read it"
_REFUSALS = {  # by the names of the errors of the hub's library
    "HFValidationError": "that is not a valid Hugging Face id. Check how it begins and ends",
    "GatedRepoError": f"the model is gated. Accept its terms on Hugging Face, and {_SET_TOKEN}",
    "RevisionNotFoundError": "there is no such revision. After @, give a branch, a tag or a commit",
    "RepositoryNotFoundError": "there is no such model: check the spelling. "
    f"If it is private, {_SET_TOKEN}",
}


class DownloadError(BPEError):
    """A download failed. The message is the cause, to which the caller adds the name."""


class UnreachableError(DownloadError):
    """A download failed because of the network or the server, so trying again may help."""


class OfflineError(UnreachableError):
    """No server answered at all."""


def from_address(address: str, sha256: str, path: Path, progress: Progress) -> None:
    """Download one file to a path. It arrives there whole and with this checksum, or not at all."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    meter = _meter_class(progress)(total=1)
    download = pooch.HTTPDownloader(progressbar=meter, chunk_size=1 << 16, timeout=_SECONDS_TO_WAIT)
    try:
        pooch.retrieve(address, sha256, path.name, path.parent, downloader=download)
        path.chmod(0o644)  # pooch leaves it to its owner alone, but a server may be another user
    except Exception as error:  # noqa: BLE001 (each HTTP library has errors of its own)
        if type(error) is ValueError and "hash" in str(error):
            raise DownloadError("its SHA-256 checksum is wrong, so it is another file") from None
        raise _failure(error) from None


@dataclass(frozen=True)
class Repository:
    """A model on the Hugging Face hub. The revision is a branch, a tag or a commit."""

    id: str
    revision: str | None = None

    def address(self, file: str = TOKENIZER_JSON) -> str:
        """Give the address of one of the repository's files."""
        from huggingface_hub import hf_hub_url

        return hf_hub_url(self.id, file, revision=self.revision)

    def tokenizer_files(self, progress: Progress) -> dict[str, bytes]:
        """Download the tokenizer and all its companion files, and return them by name."""
        choices = chain(_USUAL_FILES, self._listed_models())
        try:
            if found := _gather(lambda file: self._download(file, progress), choices):
                return found
        except Exception as error:  # noqa: BLE001 (each HTTP library has errors of its own)
            if _status(error) in (401, 403) and type(error).__name__ not in _REFUSALS:
                cause = f"the hub refused it ({_status(error)}). If it is private, {_SET_TOKEN}"
                raise DownloadError(cause) from None
            raise _failure(error) from None
        raise DownloadError(
            "the hub has no tokenizer file under that name. It needs a tokenizer.json, "
            "a SentencePiece .model, a vocab.txt, or a vocab.json with a merges.txt"
        )

    def cached_files(self) -> dict[str, bytes]:
        """Return what the hub's library has of them in its own cache, which may not be all."""
        return _gather(self._cached, _USUAL_FILES)

    def _download(self, file: str, progress: Progress) -> bytes | None:
        """Download one file, or return None if the repository has none of that name."""
        from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_download

        try:  # With no network, the download itself would keep trying for minutes. This asks once.
            about = get_hf_file_metadata(self.address(file), timeout=constants.HF_HUB_ETAG_TIMEOUT)
        except errors.HfHubHTTPError as error:
            if _status(error) == 404 and type(error).__name__ not in _REFUSALS:
                return None
            raise
        if (about.size or 0) > limits.WHOLE_FILE:
            raise DownloadError(f"its {file} is over {limits.megabytes(limits.WHOLE_FILE)}")
        meter = _meter_class(silent if file in COMPANIONS else progress)
        with tempfile.TemporaryDirectory() as folder:
            path = hf_hub_download(
                self.id, file, revision=self.revision, local_dir=folder, tqdm_class=meter
            )
            return Path(path).read_bytes()

    def _cached(self, file: str) -> bytes | None:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(self.id, file, revision=self.revision)
        return Path(path).read_bytes() if isinstance(path, str) else None

    def _listed_models(self) -> Iterator[list[str]]:
        """Look through the repository's list of files for a SentencePiece model of any name."""
        from huggingface_hub import errors, list_repo_files

        with contextlib.suppress(errors.HfHubHTTPError):  # some mirrors serve no lists of files
            for name in registry.tokenizer_names(list_repo_files(self.id, revision=self.revision)):
                if name.endswith((".model", ".spm")) and Path(name).name == name:
                    yield [name]


def _gather(get: Callable[[str], bytes | None], choices: Iterable[list[str]]) -> dict[str, bytes]:
    """Get the first set of files that is all there, and whatever companions it has."""
    for names in choices:
        found = {name: data for name in names if (data := get(name)) is not None}
        if len(found) == len(names):
            return found | {name: data for name in COMPANIONS if (data := get(name)) is not None}
    return {}


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _failure(error: Exception) -> DownloadError:
    """Put an error into words. The fault may be the disk's, the server's or the network's."""
    if isinstance(error, DownloadError):
        return error
    if (kind := type(error).__name__) in _REFUSALS:
        return DownloadError(_REFUSALS[kind])
    if isinstance(error, OSError) and (error.filename or error.errno in _NO_ROOM):
        cause = "the disk is full" if error.errno in _NO_ROOM else error.strerror
        return DownloadError(f"it could not be written here: {cause}")
    if status := _status(error):
        return UnreachableError(f"the server answered {status}")
    reason = ", as HF_HUB_OFFLINE is set" if kind == "OfflineModeIsEnabled" else ""
    return OfflineError(f"the server could not be reached{reason}")


def _meter_class(progress: Progress) -> Any:
    """Make a kind of progress bar that draws nothing and reports to `progress`."""
    from tqdm import tqdm

    class Meter(tqdm):  # type: ignore[misc]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            options |= {"file": io.StringIO(), "disable": False}
            super().__init__(*arguments, **options)

        def update(self, amount: float | None = 1) -> None:
            super().update(amount)
            progress(int(min(self.n, self.total or self.n)), int(self.total or 0))

    return Meter

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import bpe
from tests.needs import missing

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# What `--quick` leaves out: all that starts a browser, a server, a page or many processes.
SLOW = "browser/", "pages/", "site/", "test_docs.py", "test_notebooks.py"
SLOW += "teaching/test_programs.py", "teaching/test_diagnosis.py"  # they train thousands of times


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Run only the quick tests.")


def pytest_configure(config):
    if config.getoption("--quick"):
        settings.register_profile("quick", settings.get_profile("seeded"), max_examples=10)
        settings.load_profile("quick")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        items[:] = [
            item
            for item in items
            if not item.nodeid.removeprefix("tests/").startswith(SLOW)
            and not {"real", "data"} & set(getattr(item, "fixturenames", ()))
        ]


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Keeps the tests' downloads out of the user's cache, and away from OpenAI's host."""
    folder = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BPE_LAB_HOME", str(folder))
        patch.setenv("BPE_LAB_MIRROR", "no-mirror:")
        yield folder


@pytest.fixture(scope="session")
def data():
    folder = os.environ.get("BPE_LAB_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        missing("BPE_LAB_TEST_DATA does not name the folder of outside test data")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def real(request, home):
    """Loads a real vocabulary by name: rank files from the test data, the rest from the hub."""
    loaded = {}

    def load(name):
        if name.endswith("_base"):
            shutil.copy(request.getfixturevalue("data") / "vocabularies" / f"{name}.tiktoken", home)
        if name not in loaded:
            try:
                loaded[name] = bpe.load(name)
            except bpe.BPEError as error:
                if "Could not download" not in str(error):
                    raise
                missing(f"the model hub did not serve {name}")
        return loaded[name]

    return load

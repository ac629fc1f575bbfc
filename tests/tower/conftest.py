import shutil
from pathlib import Path

import pytest

import cogfront_models


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    if not shutil.which("sbcl"):
        pytest.skip("sbcl is not installed")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="module")
def folder():
    return Path(cogfront_models.__file__).parent / "tower"

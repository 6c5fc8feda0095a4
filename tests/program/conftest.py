import re

import pytest
from running import BENCH, BUILD, STAND_IN, require_gpu


@pytest.fixture(params=["stand_in", "gpu"])
def with_gpu(request):
    """The program on the stand-in GPU, and again on a real one."""
    if request.param == "stand_in":
        return STAND_IN
    require_gpu()
    return BENCH


@pytest.fixture
def gpu():
    require_gpu()


@pytest.fixture
def nvcc():
    found = re.search(r"^CMAKE_CUDA_COMPILER:\w+=(.+)", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE)
    return found[1] if found else pytest.skip("this build has no CUDA")

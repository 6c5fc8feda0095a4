import pytest
from running import BENCH, STAND_IN, cmake_setting, require_gpu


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
    return cmake_setting("CMAKE_CUDA_COMPILER") or pytest.skip("this build has no CUDA")

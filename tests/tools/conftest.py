import pytest
from fake_search import Fake


@pytest.fixture
def fake(tmp_path, capsys):
    return Fake(tmp_path, capsys)

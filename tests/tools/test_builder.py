"""`breakeven mine.cu`."""

import pytest
from tool_support import call


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["absent.cu"], "absent.cu: No such file"), (["mine.cu", "--bench=other"], "to be built from mine.cu")],
)
def test_refusals(capsys, arguments, cause):
    status, _, message = call(capsys, *arguments)
    assert status == 2 and cause in message

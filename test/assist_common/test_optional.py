import numpy
import pytest
import scipy

from assist_common.errors import AssistError
from assist_common.optional import require


def test_the_advice_holds_numpy_and_scipy_where_they_are():
    with pytest.raises(AssistError) as error:
        require("absent_library.part", "this")
    held = f"numpy=={numpy.__version__} scipy=={scipy.__version__}"
    assert str(error.value).endswith(f"-m pip install absent_library {held}")

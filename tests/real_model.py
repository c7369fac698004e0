import os

import pytest


def real_model() -> str:
    """The path of the test model. Without it, or without llama.cpp, the calling test is skipped."""
    if not (weights := os.environ.get("TENET_TEST_MODEL")):
        pytest.skip("set TENET_TEST_MODEL to the file that tests/make_test_model.py writes")
    pytest.importorskip("llama_cpp", reason="needs the llm extra")
    return weights

import pytest

from autograder.runner.runner import Runner
from tests.runner.running import JOB


@pytest.fixture(scope="session")
def runner():
    with Runner(JOB, sandbox=True) as shared:
        yield shared

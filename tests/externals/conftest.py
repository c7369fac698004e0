import pytest

from engine.externals.caller import Caller
from engine.externals.calls import Call, Request
from engine.externals.registry import Registry
from engine.limits import Limits


class Bench:
    """A registry and a record, shared by the callers that a test makes."""

    def __init__(self):
        self.registry = Registry()
        self.batches = []

    @property
    def calls(self):
        return [call for batch in self.batches for call in batch]

    def find_calls(self, request):
        return [call for call in self.calls if call.request == request]

    def record_calls(self, calls):
        self.batches.append([Call.from_json(call.to_json()) for call in calls])

    def caller(self, models=None, replay=False, **limits):
        return Caller(self.registry, self, models or {}, Limits(**limits), replay)

    def rows(self, name, *inputs, fresh=False, **options):
        [call] = self.caller(**options).serve([(Request(name, inputs), None)], fresh=fresh)
        return list(call.rows)

    def each(self, name, inputs):
        """A request of one input for each of the inputs."""
        return [(Request(name, (str(value),)), None) for value in inputs]


@pytest.fixture
def bench():
    return Bench()

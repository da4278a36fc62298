import pytest


@pytest.fixture
def decides(monkeypatch):
    """Fixes what the policy decides, so that a test sees only what the protocol does with it."""

    def fix(*blocks):
        asked = []

        def decide(request, *, wording=0):
            asked.append((request, wording))
            if request.get("tool_choice") == {"type": "none"}:
                return [{"type": "text", "text": "No call."}]
            return list(blocks)

        monkeypatch.setattr("docubot.simulator.policy.decide", decide)
        return asked

    return fix

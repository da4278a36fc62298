"""Every way in which a request fails: as the API would, or in the simulator's own name."""

from typing import Any

from docubot.editions import _

Json = dict[str, Any]

ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    409: "conflict_error",
    413: "request_too_large",
    429: "rate_limit_error",
    504: "timeout_error",
    529: "overloaded_error",
}
SIGNED = _("[Simulador del curs, no l'API de Claude]")


class Rejection(Exception):
    """An error response. Unless a subclass says otherwise, the real API would send it too."""

    def __init__(self, message: str, status: int = 400, kind: str | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, {"x-should-retry": "false"}
        usual = "api_error" if status >= 500 else "invalid_request_error"
        self.kind = kind or ERROR_TYPES.get(status, usual)


class Lacking(Rejection):
    """The request may be right, but it needs something that is not simulated."""

    def __init__(self, feature: str, remedy: str = "") -> None:
        remedy = remedy or _("Per provar-ho et cal l'API de debò (DOCUBOT_BACKEND=claude).")
        message = _("{signed} El simulador no té aquesta funció: {feature}. {remedy}").format(
            signed=SIGNED, feature=feature, remedy=remedy
        )
        super().__init__(message, 400, "simulator_lacks_feature")


class Broken(Rejection):
    """The script or the simulator is at fault. Its status is one that nobody retries or catches."""

    def __init__(self, message: str) -> None:
        super().__init__(f"{SIGNED} {message}", 424, "simulator_error")

"""A Jupyter Server extension, which `saving.json` turns on: widgets are saved as their sample."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def keep_static_forms(model: dict[str, Any], **_: object) -> None:
    """A widget dies with its kernel, and would reopen as «Error displaying widget»."""
    if model.get("type") == "notebook":
        for cell in model["content"]["cells"]:
            for output in cell.get("outputs", []):
                if "text/html" in output.get("data", {}):
                    output["data"].pop(WIDGET_VIEW, None)


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_static_forms)

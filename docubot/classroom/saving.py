"""A Jupyter Server extension, which `saving.json` turns on: widgets are saved as their sample."""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
WIDGET_STATE = "application/vnd.jupyter.widget-state+json"


def keep_static_forms(model: dict[str, Any], **_: object) -> None:
    """A widget whose state is not saved would reopen as «Error displaying widget»."""
    if model.get("type") == "notebook":
        saved = model["content"].get("metadata", {}).get("widgets", {}).get(WIDGET_STATE, {})
        for cell in model["content"].get("cells", []):
            for data in (output.get("data", {}) for output in cell.get("outputs", [])):
                if data.get(WIDGET_VIEW, {}).get("model_id") not in saved.get("state", {}):
                    data.pop(WIDGET_VIEW, None)


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(keep_static_forms)

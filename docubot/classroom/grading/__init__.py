"""Marks submitted notebooks: `files` finds them, `runner` runs them, `gradebook` adds them up."""

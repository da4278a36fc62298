"""L'assistent de reserves de les lliçons 14 i 15. Comença a llegir per `assistent.py`."""

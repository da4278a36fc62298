collect_ignore = ["released"]  # as students saved them: their outputs are not today's

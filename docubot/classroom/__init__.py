"""Course machinery: exercise checks, grading, the book and `docubot init`."""

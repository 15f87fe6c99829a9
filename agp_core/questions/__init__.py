"""Questions: their values, building them, their files and their audit."""

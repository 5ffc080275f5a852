"""Daily weather: checks, gaps, neighbouring stations, normals, and draws for days not yet seen."""

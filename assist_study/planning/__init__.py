"""How many subjects a study needs, found by analysing many simulated ones."""

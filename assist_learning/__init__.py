"""Learning from interventions: episodes, their export, the site's memory and the apprentice."""

"""The parts from which every screen is described. Qt and the page paint them."""

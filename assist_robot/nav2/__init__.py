"""Help for a robot that navigates with Nav2."""

"""Mars: the site, the world, the simulated base and the bridges to Gazebo."""

"""Mars: the site, the world, the rover's base and executive, and the bridges to Gazebo."""

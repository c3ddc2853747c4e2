cmake_minimum_required(VERSION 3.16)
project(assist_sim NONE)

# Only the manifest's dependencies: assist_bringup installs the code in this folder.
find_package(ament_cmake REQUIRED)
ament_package()

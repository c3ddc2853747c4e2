cmake_minimum_required(VERSION 3.16)
project(ask_cpp CXX)

find_package(assist_msgs REQUIRED)
find_package(rclcpp_action REQUIRED)

add_executable(ask ask.cpp)
target_link_libraries(ask rclcpp_action::rclcpp_action ${assist_msgs_TARGETS})
install(TARGETS ask)

cmake_minimum_required(VERSION 3.19)
project(assist_bringup NONE)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)

# The manifest is here, and not in the root, so that colcon also finds assist_msgs.
get_filename_component(root .. ABSOLUTE)

foreach(package assist_bringup assist_common assist_data assist_learning assist_robot assist_selector assist_server
                assist_sim assist_study assist_tasks physio_bridge task_monitor teleop_ui)
  ament_python_install_package(${package} PACKAGE_DIR ${root}/${package})
endforeach()

# With --symlink-install the packages are links into the checkout, which has the data beside them.
if(NOT AMENT_CMAKE_SYMLINK_INSTALL)
  install(DIRECTORY ${root}/assist_msgs ${root}/config ${root}/models ${root}/worlds
    DESTINATION ${PYTHON_INSTALL_DIR}/assist_common/data)
endif()
install(DIRECTORY ${root}/config ${root}/launch DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)
install(FILES ${root}/plugin.xml DESTINATION share/${PROJECT_NAME})

function(install_executable name module argument)
  configure_file(executable.in executables/${name} @ONLY)
  file(CHMOD ${PROJECT_BINARY_DIR}/executables/${name} PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS processes/nodes.py)
file(STRINGS processes/nodes.py nodes REGEX "^ +\"[a-z]")
list(FILTER nodes EXCLUDE REGEX "jetty_node|lockstep_node")  # Gazebo Jetty is in the private runtime only.
foreach(node ${nodes})
  string(REGEX MATCH "\"(.+)\": " _ ${node})
  install_executable(${CMAKE_MATCH_1} assist_bringup.node "'${CMAKE_MATCH_1}'")
endforeach()
install_executable(assist assist_bringup.cli "")
install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/assist DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(tests ${root}/test
    WORKING_DIRECTORY ${root}
    APPEND_ENV AMENT_PREFIX_PATH=${CMAKE_INSTALL_PREFIX}
               PYTHONPATH=${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}
               PYTHONPATH=${root}/test  # Ubuntu's pytest 6 ignores `pythonpath`.
    TIMEOUT 2400)
endif()

ament_package()

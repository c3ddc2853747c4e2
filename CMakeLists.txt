cmake_minimum_required(VERSION 3.19)
project(assist_bringup NONE)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)

# colcon does not look for a package inside a package, so this one builds the messages.
include(ExternalProject)
ExternalProject_Add(assist_msgs
  SOURCE_DIR ${PROJECT_SOURCE_DIR}/assist_msgs
  CMAKE_ARGS
    -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}
    -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
    -DPython3_EXECUTABLE=${Python3_EXECUTABLE}
    -DPYTHON_EXECUTABLE=${Python3_EXECUTABLE}
    -DBUILD_TESTING=OFF
  BUILD_ALWAYS ON)
ament_environment_hooks(${ament_cmake_package_templates_ENVIRONMENT_HOOK_LIBRARY_PATH})

foreach(package assist_bringup assist_common assist_data assist_rover assist_selector assist_sim
                assist_study assist_tasks physio_bridge task_monitor teleop_ui)
  ament_python_install_package(${package})
endforeach()

# With --symlink-install the packages are links into the checkout, which has the data beside them.
if(NOT AMENT_CMAKE_SYMLINK_INSTALL)
  install(DIRECTORY assist_msgs config models worlds
    DESTINATION ${PYTHON_INSTALL_DIR}/assist_common/data)
endif()
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES plugin.xml DESTINATION share/${PROJECT_NAME})

function(install_executable name module)
  configure_file(assist_bringup/executable.in executables/${name} @ONLY)
  file(CHMOD ${PROJECT_BINARY_DIR}/executables/${name} PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
  install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/${name} DESTINATION lib/${PROJECT_NAME})
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS assist_bringup/processes/nodes.py)
file(STRINGS assist_bringup/processes/nodes.py nodes REGEX "^ +\"")
list(FILTER nodes EXCLUDE REGEX "gz_bridge|lockstep")  # Gazebo Jetty is in the private runtime only.
foreach(node ${nodes})
  string(REGEX MATCH "\"(.+)\": \"(.+)\"" _ ${node})
  install_executable(${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
endforeach()
install_executable(assist assist_bringup.cli)
install(PROGRAMS ${PROJECT_BINARY_DIR}/executables/assist DESTINATION bin)

if(BUILD_TESTING)
  find_package(ament_cmake_pytest REQUIRED)
  ament_add_pytest_test(tests test
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    APPEND_ENV AMENT_PREFIX_PATH=${CMAKE_INSTALL_PREFIX}
               PYTHONPATH=${CMAKE_INSTALL_PREFIX}/${PYTHON_INSTALL_DIR}
               PYTHONPATH=${PROJECT_SOURCE_DIR}/test  # Ubuntu's pytest 6 ignores `pythonpath`.
    APPEND_LIBRARY_DIRS ${CMAKE_INSTALL_PREFIX}/lib
    TIMEOUT 2400)
endif()

ament_package()

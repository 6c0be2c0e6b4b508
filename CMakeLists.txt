cmake_minimum_required(VERSION 3.25)
project(perfband VERSION 0.3.0 LANGUAGES CXX
        DESCRIPTION "Fails a CTest test when a GPU kernel gets slower")

option(PERFBAND_BUILD_TESTS "Build perfband's own tests and perf tests" ${PROJECT_IS_TOP_LEVEL})
option(PERFBAND_INSTALL "Add perfband to the install and package targets" ${PROJECT_IS_TOP_LEVEL})
option(PERFBAND_WERROR "Treat warnings in perfband's code as errors" OFF)
option(PERFBAND_SANITIZE "Build perfband with the address and undefined sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(cmake/project/BuildOptions.cmake)
if(PERFBAND_BUILD_TESTS)
  enable_testing()
  include(cmake/project/EnableCuda.cmake)
  list(APPEND CMAKE_PREFIX_PATH "${PROJECT_SOURCE_DIR}/.deps/webgpu") # ci/setup puts it there.
endif()

if(NOT PERFBAND_RUNNER)
  include(cmake/project/Dependencies.cmake)
  add_subdirectory(runtime)
endif()
include(cmake/project/Formats.cmake)
set_property(GLOBAL PROPERTY _PERFBAND_SOURCES "${PROJECT_SOURCE_DIR}")
include(cmake/Perfband.cmake)
_perfband_add_harness("${PROJECT_SOURCE_DIR}/runtime")

if(PERFBAND_BUILD_TESTS)
  add_subdirectory(perf_tests)
endif()
# These two need the program's own targets.
if(PERFBAND_BUILD_TESTS AND NOT PERFBAND_RUNNER)
  add_subdirectory(tests)
endif()
if(PERFBAND_INSTALL AND NOT PERFBAND_RUNNER)
  include(cmake/project/Install.cmake)
endif()

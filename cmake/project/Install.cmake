include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/perfband")
set(runtime_dir "${CMAKE_INSTALL_DATADIR}/perfband")

# These sources are found by globbing, so one that an earlier release left would be compiled too.
install(CODE "set(perfband_data [==[${runtime_dir}]==])")
install(CODE [[
  cmake_path(ABSOLUTE_PATH perfband_data BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}")
  file(REMOVE_RECURSE "$ENV{DESTDIR}${perfband_data}/harness"
                      "$ENV{DESTDIR}${perfband_data}/source/runtime")]])
install(TARGETS perfband_cli RUNTIME)
install(DIRECTORY cmake/ DESTINATION "${package_dir}" PATTERN project EXCLUDE)
install(DIRECTORY runtime/harness runtime/include DESTINATION "${runtime_dir}")
# For bundling a cross-compiled build; see cmake/bundle/HostProgram.cmake.
install(DIRECTORY cmake runtime DESTINATION "${runtime_dir}/source")
install(FILES CMakeLists.txt DESTINATION "${runtime_dir}/source")
install(PROGRAMS ci/bisect.sh ci/measure ci/plot_history.py DESTINATION "${runtime_dir}/ci")
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

configure_package_config_file(
  cmake/project/perfbandConfig.cmake.in perfbandConfig.cmake INSTALL_DESTINATION "${package_dir}"
  PATH_VARS CMAKE_INSTALL_BINDIR runtime_dir)
# Nothing compiled is linked into users' programs, and later releases keep the interface.
write_basic_package_version_file(perfbandConfigVersion.cmake COMPATIBILITY AnyNewerVersion
                                 ARCH_INDEPENDENT)
install(FILES "${PROJECT_BINARY_DIR}/perfbandConfig.cmake"
              "${PROJECT_BINARY_DIR}/perfbandConfigVersion.cmake" DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_CONTACT "perfband maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.(git|deps|tools)/" "^${PROJECT_SOURCE_DIR}/build[^/]*/")
  include(CPack)
endif()

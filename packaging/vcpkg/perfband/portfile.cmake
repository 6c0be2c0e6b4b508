# Builds perfband from this checkout: vcpkg install perfband --overlay-ports=packaging/vcpkg
set(VCPKG_BUILD_TYPE release)
# The harness is installed as source, under share/.
set(VCPKG_POLICY_EMPTY_INCLUDE_FOLDER enabled)
set(VCPKG_POLICY_SKIP_COPYRIGHT_CHECK enabled) # perfband has no licence file.

get_filename_component(checkout "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)
# vcpkg sets the folder of programs after OPTIONS, but before OPTIONS_RELEASE.
vcpkg_cmake_configure(
  SOURCE_PATH "${checkout}" OPTIONS -DPERFBAND_BUILD_TESTS=OFF -DPERFBAND_HARNESS=OFF
  OPTIONS_RELEASE -DCMAKE_INSTALL_BINDIR=tools/perfband)
vcpkg_cmake_install()
file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
file(WRITE "${CURRENT_PACKAGES_DIR}/share/perfband/usage"
     "perfband provides add_perf_test():\n\n  find_package(perfband REQUIRED)\n")

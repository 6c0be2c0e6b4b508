# shellcheck shell=bash disable=SC2034
# Debian's packages of the libraries that perfband and its tests are built with. ci/setup installs
# them, and ci/stage-deps packs them.
program_libraries=(libbenchmark-dev nlohmann-json3-dev libcli11-dev libfmt-dev libzstd-dev
  liblz4-dev libexpat1-dev libxxhash-dev)
test_libraries=(libgtest-dev libgmock-dev libvulkan-dev glslang-tools)

# Builds perfband from this checkout:
#   PERFBAND_VERSION=$(ci/version) rattler-build build -r packaging/conda -c conda-forge
package:
  name: perfband
  version: ${{ env.get("PERFBAND_VERSION") }}

source:
  path: ../..

build:
  skip: not linux
  script:
    - >-
      cmake -S . -B build-conda -G Ninja ${CMAKE_ARGS} -DPERFBAND_BUILD_TESTS=OFF
      -DPERFBAND_HARNESS=OFF -DFETCHCONTENT_FULLY_DISCONNECTED=ON
    - cmake --build build-conda --parallel ${CPU_COUNT}
    - cmake --install build-conda --strip

requirements:
  build:
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake >=3.25
    - ninja
  host: [nlohmann_json, fmt, cli11, xxhash, expat, zstd, lz4-c]
  # The harness is compiled in the project that uses it.
  run:
    - benchmark >=1.7.1
  # Only their headers are used.
  ignore_run_exports:
    from_package: [fmt, xxhash, cli11]

tests:
  - script:
      - perfband --version | grep -Fx "perfband ${{ env.get("PERFBAND_VERSION") }}"
  - package_contents:
      files: [share/cmake/perfband/perfbandConfig.cmake]

about:
  summary: Fails a CTest test when a GPU kernel gets slower

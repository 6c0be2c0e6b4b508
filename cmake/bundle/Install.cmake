# Installs the perf-bundle component. It runs under `cmake --install`, and starts no benchmark, so a
# cross-compiled build can be bundled too. The caller sets source_dir, build_dir, configuration,
# runner, keep_emulator, own_program, own_sources and the PERFBAND_ settings.
# The linter predates some of these commands.
# cmake-lint: disable=E1120,E1121,E1126
cmake_policy(VERSION 3.25)
include("${CMAKE_CURRENT_LIST_DIR}/../PerfbandJson.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/HostProgram.cmake")

# Sets `out` to the indices of the array `key` in the object `json`.
function(_perfband_json_indices out json key)
  string(JSON count LENGTH "${json}" ${key})
  set(indices "")
  foreach(index RANGE ${count})
    list(APPEND indices ${index})
  endforeach()
  list(POP_BACK indices)
  set(${out} "${indices}" PARENT_SCOPE)
endfunction()

# Copies a file's content and mode.
function(_perfband_copy_file from to)
  get_filename_component(folder "${to}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(COPY_FILE "${from}" "${to}")
endfunction()

# Copies the tests' files and specs.
function(_perfband_copy_tests)
  if(NOT EXISTS "${runner}")
    message(FATAL_ERROR "perfband: the perfband program is missing: ${runner}\nBuild the target "
                        "perfband-programs first, in the configuration that you install.")
  endif()
  _perfband_copy_file("${runner}" "${bundle}/perfband/bin/perfband")
  _perfband_find_host_program(program)
  list(TRANSFORM PERFBAND_BUNDLE_EXCLUDE PREPEND --exclude= OUTPUT_VARIABLE options)
  if(keep_emulator)
    list(APPEND options --keep-emulator)
  endif()
  execute_process(COMMAND "${program}" copy-tests "${build_dir}" "${bundle}"
                          --config "${configuration}" ${options}
                  RESULT_VARIABLE status ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${errors}")
  endif()
endfunction()

# Empties the bundle's part of `bundle`, unless that holds something other than an older bundle.
function(_perfband_start_bundle)
  set(first_line "")
  if(EXISTS "${bundle}/CTestTestfile.cmake")
    file(STRINGS "${bundle}/CTestTestfile.cmake" first_line LIMIT_COUNT 1)
  endif()
  foreach(name CTestTestfile.cmake CTestCustom.cmake perfband)
    if(EXISTS "${bundle}/${name}" AND NOT first_line STREQUAL marker)
      message(FATAL_ERROR "perfband: ${bundle} has its own ${name}, which a bundle would "
                          "replace; name a new folder with --prefix.")
    endif()
  endforeach()
  file(WRITE "${bundle}/CTestTestfile.cmake"
       "${marker}\nmessage(FATAL_ERROR \"This bundle is incomplete; install it again.\")\n")
  file(REMOVE_RECURSE "${bundle}/perfband" "${bundle}/CTestCustom.cmake")
  # In a work tree, the snapshot would otherwise show in the baseline diff.
  file(WRITE "${bundle}/perfband/.gitignore" "*\n")
endfunction()

# Copies the baselines in `folder`, one of baseline_dirs, and sets `out` to the copy's place.
function(_perfband_snapshot_baselines out folder)
  set(place perfband/baselines)
  list(LENGTH baseline_dirs count)
  if(count GREATER 1)
    list(FIND baseline_dirs "${folder}" index)
    string(APPEND place "/${index}")
  endif()
  set(${out} "{perfband_root}/${place}" PARENT_SCOPE)
  if(NOT EXISTS "${bundle}/${place}")
    file(MAKE_DIRECTORY "${bundle}/${place}")
    string(REGEX REPLACE "([[*?])" "[\\1]" literal "${folder}")
    file(GLOB files RELATIVE "${folder}" "${literal}/*/*.json")
    foreach(file IN LISTS files)
      _perfband_copy_file("${folder}/${file}" "${bundle}/${place}/${file}")
    endforeach()
  endif()
endfunction()

# Writes the files that CTest reads. `calls` registers the tests.
function(_perfband_finish_bundle calls)
  set(modules "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..")
  file(COPY "${modules}/PerfbandScheduling.cmake" DESTINATION "${bundle}/perfband/scripts")
  if(PERFBAND_SUMMARY)
    set(runner perfband/bin/perfband)
    set(options "")
    set(scripts perfband/scripts/summary.sh)
    configure_file("${modules}/summary.sh.in" "${bundle}/${scripts}" @ONLY)
    configure_file("${modules}/SummaryHook.cmake.in" "${bundle}/perfband/SummaryHook.cmake" @ONLY)
    file(WRITE "${bundle}/CTestCustom.cmake"
         [[include("${CMAKE_CURRENT_LIST_DIR}/perfband/SummaryHook.cmake")]])
  endif()
  configure_file("${modules}/bundle/CTestTestfile.cmake.in" "${bundle}/CTestTestfile.cmake" @ONLY)
endfunction()

# Sets `names` and `baseline_dirs` from the build's manifest.
function(_perfband_read_manifest)
  file(READ "${build_dir}/perfband/manifest.json" manifest)
  _perfband_json_indices(indices "${manifest}" tests)
  set(names "")
  set(folders "")
  foreach(index IN LISTS indices)
    string(JSON entry GET "${manifest}" tests ${index})
    string(JSON name GET "${entry}" name)
    string(JSON folder GET "${entry}" baseline_dir)
    list(APPEND names "${name}")
    list(APPEND folders "${folder}")
  endforeach()
  list(REMOVE_DUPLICATES folders)
  set(names "${names}" PARENT_SCOPE)
  set(baseline_dirs "${folders}" PARENT_SCOPE)
endfunction()

# Copies every test and all that it needs.
function(_perfband_install_bundle)
  get_filename_component(bundle "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
  get_filename_component(bundle "$ENV{DESTDIR}${bundle}" ABSOLUTE)
  set(marker "# A perfband bundle. Run it with: ctest --test-dir <this folder>")
  _perfband_start_bundle()
  _perfband_copy_tests()

  _perfband_read_manifest()
  set(entries "")
  set(calls "")
  foreach(test IN LISTS names)
    file(READ "${bundle}/perfband/specs/${test}.json" spec)
    foreach(key kind labels baseline_dir)
      string(JSON ${key} GET "${spec}" ${key})
    endforeach()
    _perfband_snapshot_baselines(snapshot "${baseline_dir}")
    string(JSON spec SET "${spec}" baseline_dir "\"${snapshot}\"")
    file(WRITE "${bundle}/perfband/specs/${test}.json" "${spec}\n")

    file(RELATIVE_PATH origin "${source_dir}" "${baseline_dir}")
    set(entry "\"name\": \"${test}\", \"kind\": \"${kind}\", \"labels\": ${labels}")
    _perfband_json_append_member(entry baseline_dir "${snapshot}")
    _perfband_json_append_member(entry baseline_origin "${origin}")
    _perfband_json_append(entries "\n{${entry}}")
    _perfband_json_indices(indices "${spec}" labels)
    set(labels "")
    foreach(index IN LISTS indices)
      string(JSON label GET "${spec}" labels ${index})
      list(APPEND labels "${label}")
    endforeach()
    string(APPEND calls "add_bundled_test(${test} ${kind} [==[${labels}]==])\n")
  endforeach()
  file(WRITE "${bundle}/perfband/manifest.json" "{\"schema\": 1, \"tests\": [${entries}\n]}\n")
  _perfband_finish_bundle("${calls}")
  list(LENGTH names count)
  message(STATUS "Bundled ${count} perf test(s) in ${bundle}")
endfunction()

_perfband_install_bundle()

# The target of a test that cannot be built here, so that a project's commands on it work anyway.

# Defines `executable` as a program that only says so.
function(_perfband_add_stand_in executable reason)
  add_executable(${executable})
  set_property(TARGET ${executable} PROPERTY _PERFBAND_SKIP_REASON "${reason}")
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [==[${CMAKE_SOURCE_DIR}]==] CALL
                            _perfband_empty_stand_in ${executable})")
endfunction()

# Runs once the project has been read. What it added may need the toolkit that is missing.
function(_perfband_empty_stand_in executable)
  foreach(property LINK_LIBRARIES LINK_OPTIONS COMPILE_OPTIONS COMPILE_FEATURES COMPILE_DEFINITIONS
          COMPILE_FLAGS LINK_FLAGS INCLUDE_DIRECTORIES PRECOMPILE_HEADERS)
    set_property(TARGET ${executable} PROPERTY ${property} "")
  endforeach()
  set_target_properties(${executable} PROPERTIES LINKER_LANGUAGE CXX
                        SOURCES "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/not_built.cpp")
endfunction()

# A test of another test's stand-in is skipped for the same reason.
function(_perfband_skip_for_stand_in)
  if(target)
    get_target_property(reason ${target} _PERFBAND_SKIP_REASON)
    if(reason)
      set(skip_reason "${reason}" PARENT_SCOPE)
      set(target "" PARENT_SCOPE)
    endif()
  endif()
endfunction()

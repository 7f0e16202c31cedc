# The Python package, from its source and on this build's libmdrun.so. `tools/dev test` puts OpenMM in python-packages/.

if(NOT MD_TEST_PYTHON)
  return()
endif()

set(environment
  MDRUN=$<TARGET_FILE:mdrun>
  MDRUN_LIBRARY=${PROJECT_BINARY_DIR}/libmdrun.so
  PYTHONPATH=${PROJECT_SOURCE_DIR}/tools/python:${PROJECT_BINARY_DIR}/python-packages)
if(MD_SANITIZE)
  # The sanitizer must be loaded first, and must find C++'s exceptions for OpenMM. Python frees little as it ends.
  foreach(name asan stdc++)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${name}.so OUTPUT_VARIABLE path
      OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND preloads ${path})
  endforeach()
  list(JOIN preloads ":" preloads)
  list(APPEND environment LD_PRELOAD=${preloads} ASAN_OPTIONS=detect_leaks=0)
endif()

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(file ${scripts})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "python_" name ${name})
  foreach(device ${devices})
    add_test_on(${device} ${name} ${pytest} ${file})
    set_tests_properties(${name}_${device} PROPERTIES ENVIRONMENT "${environment};MDRUN_DEVICE=${device}"
      SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  endforeach()
endforeach()

# Every test_*.c below this folder is one cmocka program, and every cli/test_*.py one run of pytest. Those in engine/
# and cli/ run once on each back end, as NAME_cpu and NAME_gpu.

find_archive(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(STATUS "No cmocka: the tests are not built")
  return()
endif()

set(devices cpu)
if(MD_BUILDS_GPU)
  list(APPEND devices gpu)
else()
  message(NOTICE "The GPU back end is not built, so it is not tested")
endif()

# Only with_gpu skips, and only where there is no card. A test that is started and cannot use the GPU fails.
function(add_test_on device name)
  if(device STREQUAL "gpu" AND NOT MD_REQUIRE_GPU)
    set(guard ${PROJECT_SOURCE_DIR}/tests/support/with_gpu)
  endif()
  add_test(NAME ${name}_${device} COMMAND ${guard} ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name}_${device} PROPERTIES LABELS ${device})
  if(guard)
    set_tests_properties(${name}_${device} PROPERTIES SKIP_RETURN_CODE 77)
  endif()
endfunction()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC mdio ${CMOCKA_LIBRARY})

file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.c)
foreach(source ${programs})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  if(source MATCHES "^engine/")
    foreach(device ${devices})
      add_test_on(${device} ${name} $<TARGET_FILE:${name}> ${device})
    endforeach()
  else()
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endif()
endforeach()

# cli/ drives the mdrun program. Debian's h5py, MDAnalysis and ASE belong to the system's Python, so that comes first.
find_program(MD_TEST_PYTHON python3 HINTS /usr/bin)
set(pytest ${MD_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)
function(add_cli_test device file)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "cli_" name ${name})
  add_test_on(${device} ${name} ${pytest} ${file})
  set(test ${name}_${device})
  set_tests_properties(${test} PROPERTIES ENVIRONMENT "MDRUN=$<TARGET_FILE:mdrun>;MDRUN_DEVICE=${device}")
  if(NOT MD_REQUIRE_GPU) # pytest's last line, if it has run nothing.
    set_tests_properties(${test} PROPERTIES SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in ")
  endif()
  # Ranks poll for their messages, and crawl beside other work. Their long files go first, while no test is running.
  file(STRINGS ${file} starts_ranks REGEX "on_ranks")
  if(starts_ranks)
    set_tests_properties(${test} PROPERTIES PROCESSORS 4 COST 100)
  endif()
endfunction()

file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
if(MD_TEST_PYTHON)
  foreach(file ${scripts})
    add_cli_test(cpu ${file})
    if(MD_BUILDS_GPU AND NOT file MATCHES "/test_layers\\.py$") # That one reads the source, and runs nothing.
      add_cli_test(gpu ${file})
    endif()
  endforeach()
endif()

add_subdirectory(cuda)
add_subdirectory(python)

if(MD_BUILDS_GPU) # It needs no card.
  add_executable(test_spelling test_spelling.cu)
  target_link_libraries(test_spelling PRIVATE ${CMOCKA_LIBRARY})
  target_include_directories(test_spelling PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(test_spelling PROPERTIES CUDA_STANDARD 17)
  add_test(NAME test_spelling COMMAND test_spelling)
endif()

# The small dense solvers behind one interface, so that one test holds both to NumPy.
function(add_solver device source)
  add_executable(solve_on_${device} ${source})
  target_link_libraries(solve_on_${device} PRIVATE ${ARGN})
  if(MD_TEST_PYTHON)
    add_test_on(${device} dense_solve ${pytest} ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(dense_solve_${device} PROPERTIES ENVIRONMENT SOLVER=$<TARGET_FILE:solve_on_${device}>)
  endif()
endfunction()

add_solver(cpu solve_on_cpu.c md)
if(MD_BUILDS_GPU)
  find_package(CUDAToolkit REQUIRED)
  if(TARGET CUDA::cublas)
    add_solver(gpu solve_on_gpu.cu CUDA::cublas)
    set_target_properties(solve_on_gpu PROPERTIES CUDA_STANDARD 17)
    target_compile_options(solve_on_gpu PRIVATE -fmad=false -ftz=true) # As in the back end.
  else()
    message(STATUS "No cuBLAS: the GPU's solver is not tested on its own")
  endif()
endif()

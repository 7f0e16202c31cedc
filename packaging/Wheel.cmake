# What `pip install` puts into the Python package. To have the engine in it once, its libmdrun.so exports every name,
# and its programs link to that.

if(NOT TARGET mdrun_library)
  message(FATAL_ERROR "The Python package needs the shared libraries of HDF5, libconfig, FFTW and zlib")
endif()
find_library(FFTW_DOUBLE_SHARED fftw3 REQUIRED)
find_library(FFTW_DOUBLE_OMP_SHARED fftw3_omp REQUIRED)
set(wheel_needs ${FFTW_DOUBLE_OMP_SHARED} ${FFTW_DOUBLE_SHARED} ${needs} Threads::Threads m)

add_library(wheel_library SHARED ${CMAKE_CURRENT_BINARY_DIR}/no_code.c)
add_dependencies(wheel_library mdio md)
target_link_libraries(wheel_library PRIVATE
  -Wl,--whole-archive $<TARGET_FILE:mdio> $<TARGET_FILE:md> -Wl,--no-whole-archive ${wheel_needs})
# Its calls stay within it, whatever else the process has loaded.
target_link_options(wheel_library PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined
  LINKER:--exclude-libs=libstdc++.a:libcudart_static.a)
set_target_properties(wheel_library PROPERTIES OUTPUT_NAME mdrun LIBRARY_OUTPUT_DIRECTORY wheel)
if(MD_BUILDS_GPU)
  target_link_libraries(wheel_library PRIVATE CUDA::cudart_static)
  set_target_properties(wheel_library PROPERTIES LINKER_LANGUAGE CXX)
endif()

add_executable(wheel_mdrun $<TARGET_OBJECTS:mdrun> $<TARGET_OBJECTS:mdrun_program>)
add_executable(wheel_mdtool $<TARGET_OBJECTS:mdtool>)
foreach(program mdrun mdtool)
  target_sources(wheel_${program} PRIVATE $<TARGET_OBJECTS:command_line>)
  target_link_libraries(wheel_${program} PRIVATE wheel_library ${wheel_needs})
  set_target_properties(wheel_${program} PROPERTIES OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY wheel LINKER_LANGUAGE C)
endforeach()

set(wheel_targets wheel_library wheel_mdrun wheel_mdtool)
set_target_properties(${wheel_targets} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
add_custom_target(wheel_programs DEPENDS ${wheel_targets})
install(TARGETS ${wheel_targets} DESTINATION mdrun/native COMPONENT wheel)

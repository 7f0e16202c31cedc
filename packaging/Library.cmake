# libmdrun.so, its headers and its CMake package. It takes from the programs' archives what exports.txt needs.

# The programs' archives of other libraries are seldom position-independent, and a process must have only one OpenMP.
find_library(LIBCONFIG_SHARED config REQUIRED)
find_library(ZLIB_SHARED z REQUIRED)
find_library(FFTW_SHARED fftw3f REQUIRED)
set(needs ${LIBCONFIG_SHARED} ${HDF5_C_LIBRARIES} ${ZLIB_SHARED} ${FFTW_SHARED} ${OpenMP_C_LIBRARIES})
if(HDF5_IS_PARALLEL)
  list(APPEND needs ${MPI_C_LIBRARIES})
endif()

# Where a cluster has nothing but such an archive, the programs can still be built.
set(archives ${needs})
list(FILTER archives INCLUDE REGEX "\\.a$")
foreach(archive ${archives})
  execute_process(COMMAND ${CMAKE_C_COMPILER} -shared -o archive-check.so -Wl,--whole-archive ${archive} -Wl,--no-whole-archive
    WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    message(NOTICE "libmdrun.so is not built: ${archive} is not position-independent. Install its shared library too.")
    return()
  endif()
endforeach()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS exports.txt)
file(STRINGS exports.txt exports REGEX "^[A-Za-z0-9_]+$")
list(JOIN exports "; " names)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: @names@; local: *; };\n" @ONLY)
list(TRANSFORM exports PREPEND "LINKER:--undefined=")
file(CONFIGURE OUTPUT no_code.c CONTENT "/* A CMake target needs a source. */\n")

set(version_script ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
add_library(mdrun_library SHARED ${CMAKE_CURRENT_BINARY_DIR}/no_code.c)
set_target_properties(mdrun_library PROPERTIES
  OUTPUT_NAME mdrun
  EXPORT_NAME md
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON
  LINK_DEPENDS ${version_script})
target_link_options(mdrun_library PRIVATE ${exports} LINKER:--version-script=${version_script})
if(NOT sanitizers) # Clang leaves their run time to the program.
  target_link_options(mdrun_library PRIVATE LINKER:--no-undefined)
endif()

# As files, since the targets would bring the programs' archives with them.
add_dependencies(mdrun_library mdio md)
target_link_libraries(mdrun_library PRIVATE $<TARGET_FILE:mdio> $<TARGET_FILE:md> ${needs} Threads::Threads m)
if(MD_BUILDS_GPU)
  find_package(CUDAToolkit REQUIRED)
  target_link_libraries(mdrun_library PRIVATE CUDA::cudart_static)
  set_target_properties(mdrun_library PROPERTIES LINKER_LANGUAGE CXX)
endif()
install(TARGETS mdrun_library EXPORT mdrun INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mdrun)

# The public headers, and all that they include.
set(pending md/md.h io/input/input.h io/session/session.h)
set(installed)
while(pending)
  list(POP_FRONT pending header)
  list(APPEND installed ${header})
  set(path ${PROJECT_SOURCE_DIR}/${header})
  get_filename_component(folder ${header} DIRECTORY)
  install(FILES ${path} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/mdrun/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(STRINGS ${path} included REGEX "^#include \"")
  list(TRANSFORM included REPLACE "^#include \"([^\"]+)\".*" "\\1")
  list(APPEND pending ${included})
  list(REMOVE_ITEM pending ${installed})
endwhile()

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mdrun)
configure_file(mdrun-config.cmake.in mdrun-config.cmake @ONLY)
write_basic_package_version_file(mdrun-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT mdrun NAMESPACE mdrun:: FILE mdrun-targets.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/mdrun-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/mdrun-config-version.cmake
  DESTINATION ${package_folder})

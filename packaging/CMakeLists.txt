# What `cmake --install` adds to the programs, and the packages that CPack makes of it all.

include(Library.cmake)
if(SKBUILD)
  include(Wheel.cmake)
endif()

install(DIRECTORY man/ DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY completions DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion)
if(TARGET mdrun-mpi)
  install(FILES man/mdrun.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 RENAME mdrun-mpi.1 COMPONENT mpi)
  install(FILES completions/mdrun DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME mdrun-mpi
    COMPONENT mpi)
endif()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/mdrun PATTERN *-out EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples TYPE DOC PATTERN *-out EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The mdrun authors")
set(CPACK_PACKAGE_DESCRIPTION "The mdrun engine, the mdtool analyser, and their C library.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS lammps-data)
# Packages leave mdrun-mpi out: it must be built with the MPI of its cluster.
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};${PROJECT_NAME};Unspecified;/")
include(CPack)

if(MD_TEST_PYTHON AND MD_TESTS)
  add_test(NAME packaging
    COMMAND ${MD_TEST_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  list(JOIN sanitizers " " test_flags)
  set_tests_properties(packaging PROPERTIES
    ENVIRONMENT "MD_BUILD=${PROJECT_BINARY_DIR};CC=${CMAKE_C_COMPILER};CFLAGS=${test_flags}")
endif()

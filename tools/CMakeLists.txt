add_library(command_line STATIC command_line.c)
target_link_libraries(command_line PUBLIC mdio)

file(GLOB sources CONFIGURE_DEPENDS mdrun/*.c mdrun/sweep/*.c)
add_library(mdrun_program OBJECT ${sources})
target_link_libraries(mdrun_program PUBLIC command_line)

add_executable(mdrun mdrun/ranks/alone.c)
target_link_libraries(mdrun PRIVATE mdrun_program)
install(TARGETS mdrun)

if(MD_MPI AND MPI_C_FOUND)
  add_executable(mdrun-mpi mdrun/ranks/mpi.c)
  target_link_libraries(mdrun-mpi PRIVATE mdrun_program MPI::MPI_C)
  install(TARGETS mdrun-mpi COMPONENT mpi)
endif()

add_subdirectory(mdtool)

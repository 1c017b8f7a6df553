add_subdirectory(cli)
if(OVERLAPSE_GUI)
  add_subdirectory(gui)
endif()

# A folder may include only its own headers and those of the targets that it links. The compiler sees the whole
# source tree, so a step of the build checks that.

# Adds to `folders` the folder of each of our own targets among the arguments, and of those that they link publicly.
function(overlapse_add_linked_folders)
  foreach(target IN LISTS ARGN)
    if(NOT target MATCHES "^overlapse" OR NOT TARGET ${target})
      continue()
    endif()
    get_property(folder TARGET ${target} PROPERTY SOURCE_DIR)
    get_property(linked TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${folder})
    if(NOT target IN_LIST seen)
      list(APPEND seen ${target})
      list(APPEND folders ${folder})
      overlapse_add_linked_folders(${linked})
    endif()
  endforeach()
  return(PROPAGATE folders seen)
endfunction()

# Adds to `rules` a line "FOLDER ALLOWED_FOLDER..." for `folder` and for each folder below it.
function(overlapse_add_include_rules folder)
  set(folders ${folder})
  set(seen)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
    overlapse_add_linked_folders(${target} ${linked})
  endforeach()
  list(JOIN folders " " line)
  if(targets)
    string(APPEND rules "${line}\n")
  endif()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    file(RELATIVE_PATH child ${PROJECT_SOURCE_DIR} ${child})
    overlapse_add_include_rules(${child})
  endforeach()
  return(PROPAGATE rules)
endfunction()

# overlapse_check_includes(FOLDER...) defines the target check-includes.
function(overlapse_check_includes)
  set(rules)
  foreach(folder IN LISTS ARGN)
    overlapse_add_include_rules(${folder})
  endforeach()
  file(CONFIGURE OUTPUT include-rules.txt CONTENT "${rules}")
  add_custom_target(check-includes ALL
    COMMAND ${CMAKE_COMMAND} -DRULES=${PROJECT_BINARY_DIR}/include-rules.txt -P packaging/CheckIncludes.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Checking includes"
    VERBATIM)
endfunction()
